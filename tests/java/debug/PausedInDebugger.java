import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;

/** Always loses a deposit, while main holds a monitor and a lock, and waits with a time limit. */
public class PausedInDebugger {
    static final Map<Object, String> NAMES = new HashMap<>();
    static final Map<String, Integer> DEPOSITS = new ConcurrentHashMap<>();
    static final StringBuffer HELD = new StringBuffer();
    static final ReentrantLock LOCK = new ReentrantLock();
    static volatile int balance;

    static synchronized int audit() {
        return balance + 1000;
    }

    static void deposit(int amount, Semaphore read, Semaphore written) {
        int seen = balance;
        read.release();
        written.acquireUninterruptibly();
        balance = seen + amount; // stale
        DEPOSITS.put("late", audit());
        NAMES.put(LOCK, "the lock");
        System.out.println(LOCK.hashCode() + " " + DEPOSITS.entrySet()); // hashed
    }

    public static void main(String[] args) throws InterruptedException {
        Semaphore read = new Semaphore(0);
        Semaphore written = new Semaphore(0);
        Thread late = new Thread(() -> deposit(5, read, written), "late");

        late.start();
        read.acquire();
        balance += 7;
        synchronized (HELD) {
            LOCK.lock();
            written.release();
            late.join(1000);
            System.out.println(late.isAlive() ? "overdue" : "on time");
            late.join();
            LOCK.unlock();
        }
        throw new AssertionError("the balance is " + balance);
    }
}
