// Always deadlocks, in the way that its argument names: monitors, locks, wakeup or classes.
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

public class Deadlocks {
    private static final Phaser BOTH = new Phaser(2);

    static class Left {
        static {
            BOTH.arriveAndAwaitAdvance();
            new Right();
        }
    }

    static class Right {
        static {
            BOTH.arriveAndAwaitAdvance();
            new Left();
        }
    }

    static void enter(Object first, Object second) {
        synchronized (first) {
            BOTH.arriveAndAwaitAdvance();
            synchronized (second) {
                System.out.println("entered");
            }
        }
    }

    static void lock(Lock first, Lock second) {
        first.lock();
        BOTH.arriveAndAwaitAdvance();
        second.lock();
    }

    static synchronized void notifyTooSoon() {
        Deadlocks.class.notifyAll();
        BOTH.arrive();
    }

    static void waitTooLate() {
        BOTH.arriveAndAwaitAdvance();
        synchronized (Deadlocks.class) {
            try {
                Deadlocks.class.wait();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static void run(Runnable left, Runnable right) {
        new Thread(left, "left").start();
        new Thread(right, "right").start();
    }

    public static void main(String[] args) {
        Lock a = new ReentrantLock();
        Lock b = new ReentrantLock();
        System.out.println(System.nanoTime());
        switch (args[0]) {
            case "monitors":
                run(() -> enter(a, b), () -> enter(b, a));
                break;
            case "locks":
                run(() -> lock(a, b), () -> lock(b, a));
                break;
            case "wakeup":
                run(Deadlocks::waitTooLate, Deadlocks::notifyTooSoon);
                break;
            default:
                run(Left::new, Right::new);
        }
    }
}
