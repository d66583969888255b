import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Always loses a deposit, while another thread holds a monitor and a lock, and times its wait. The test
 * finds its breakpoints by the comments.
 */
public class PausedInDebugger {
    static final Object KEY = new Object();
    static final Map<Object, String> NAMES = new HashMap<>();
    static final Map<String, Integer> DEPOSITS = new ConcurrentHashMap<>();
    static final StringBuffer HELD = new StringBuffer();
    static final ReentrantLock HELD_LOCK = new ReentrantLock();
    static volatile int balance;

    static synchronized int audit() {
        return balance + 1000; // audit
    }

    static void deposit(int amount, CountDownLatch read, CountDownLatch written) {
        int seen = balance;
        read.countDown();
        await(written);
        int sum = seen + amount; // stale
        balance = sum;
        DEPOSITS.put("late", audit());
    }

    static void await(CountDownLatch latch) {
        try {
            if (!latch.await(1, TimeUnit.MINUTES)) {
                throw new IllegalStateException("timed out");
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        CountDownLatch read = new CountDownLatch(1);
        CountDownLatch written = new CountDownLatch(1);
        Thread late = new Thread(() -> deposit(5, read, written), "late");
        int mine = 7;

        NAMES.put(KEY, "the key");
        DEPOSITS.put("early", mine);
        late.start();
        await(read);
        balance += mine;
        synchronized (HELD) {
            HELD_LOCK.lock();
            written.countDown();
            long start = System.nanoTime();
            late.join();
            HELD_LOCK.unlock();
            System.out.println("waited " + (System.nanoTime() - start) + " ns");
        }
        System.out.println(HELD.hashCode() + " " + DEPOSITS.entrySet());
        throw new AssertionError("the balance is " + balance);
    }
}
