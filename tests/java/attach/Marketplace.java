import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Six threads serve a mix of requests, nearly all of which are harmless and take several locks. The argument
 * plants one bug in the rare requests: "nesting" takes two monitors in opposite orders, "locks" does so with
 * ReentrantLocks, and "window" checks the stock and takes from it in two separate holds.
 */
public class Marketplace {
    static final class Meter {
        private long total;

        synchronized void add(int amount) {
            total += amount;
        }

        synchronized long read() {
            return total;
        }
    }

    static final class Journal {
        private final ReentrantLock lock = new ReentrantLock();
        private int lines;

        void write() {
            lock.lock();
            try {
                lines++;
            } finally {
                lock.unlock();
            }
        }
    }

    static final class Stock {
        private int left = 1;

        synchronized boolean hasOne() {
            return left > 0;
        }

        synchronized void take() {
            if (--left < 0)
                throw new IllegalStateException("sold what was not in stock");
        }

        synchronized boolean tryWithdraw() {
            boolean had = left > 0;
            left -= had ? 1 : 0;
            return had;
        }

        synchronized void putBack() {
            left++;
        }
    }

    private final Meter[] meters = {new Meter(), new Meter(), new Meter(), new Meter()};
    private final Journal journal = new Journal();
    private final Stock stock = new Stock();
    private final Object catalogue = new Object();
    private final Object prices = new Object();
    private final ReentrantLock accounts = new ReentrantLock();
    private final ReentrantLock invoices = new ReentrantLock();

    void browse(Random random) {
        meters[random.nextInt(meters.length)].add(1);
        journal.write();
        meters[random.nextInt(meters.length)].read();
    }

    void relist() {
        synchronized (catalogue) {
            synchronized (prices) {
                meters[0].add(1);
            }
        }
    }

    void reprice() {
        synchronized (prices) {
            synchronized (catalogue) {
                meters[1].add(1);
            }
        }
    }

    void bill() {
        accounts.lock();
        invoices.lock();
        invoices.unlock();
        accounts.unlock();
    }

    void refund() {
        invoices.lock();
        accounts.lock();
        accounts.unlock();
        invoices.unlock();
    }

    void buy() {
        if (stock.hasOne()) {
            stock.take();
            stock.putBack();
        }
    }

    void inspect() {
        if (stock.tryWithdraw())
            stock.putBack();
    }

    void serveRare(String bug, boolean isFirst) {
        Runnable nesting = isFirst ? this::relist : this::reprice;
        Runnable locks = isFirst ? this::bill : this::refund;
        Runnable window = isFirst ? this::buy : this::inspect;
        (bug.equals("nesting") ? nesting : bug.equals("locks") ? locks : window).run();
    }

    void serve(int worker, String bug) {
        Random random = new Random(worker);
        int rare = worker < 2 ? random.nextInt(40) : -1;
        for (int request = 0; request < 40; request++) {
            browse(random);
            if (request == rare)
                serveRare(bug, worker == 0);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Marketplace market = new Marketplace();
        List<Thread> workers = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            int worker = i;
            workers.add(new Thread(() -> market.serve(worker, arguments[0])));
        }
        workers.forEach(Thread::start);
        for (Thread worker : workers) worker.join();
    }
}
