// What the sample tests test: two threads may both sell the last ticket, unless they lock.
import java.util.concurrent.atomic.AtomicInteger;

final class Tickets {
    private final AtomicInteger left = new AtomicInteger(1);
    private final AtomicInteger sold = new AtomicInteger();

    private void sell() {
        if (left.get() > 0) {
            left.decrementAndGet();
            sold.incrementAndGet();
        }
    }

    private synchronized void sellLocked() {
        sell();
    }

    /** Returns how many two sellers have sold. */
    static int race(boolean locks) throws InterruptedException {
        Tickets tickets = new Tickets();
        Runnable seller = locks ? tickets::sellLocked : tickets::sell;
        Thread other = new Thread(seller, "seller");
        other.start();
        seller.run();
        other.join();
        return tickets.sold.get();
    }

    /** Takes a few milliseconds, in which the clock could jump past a short time limit. */
    static void dawdle() throws InterruptedException {
        Thread sleeper = new Thread(() -> java.util.concurrent.locks.LockSupport.parkNanos(900_000_000));
        sleeper.start();
        Thread.sleep(5);
        race(true);
        sleeper.interrupt();
    }
}
