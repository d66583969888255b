// Ends the JVM with locks held and other threads blocked, waiting and busy. By default System.exit runs
// a hook that calls Runtime.halt; arguments "exit" or "halt" use one alone, a second sets the status (0).
// Last line: ExitWhileLocked ok work=20000
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

public class ExitWhileLocked {
    private static final int WORK = 20_000;
    private static final Object MONITOR = new Object();
    private static final Object NEVER_NOTIFIED = new Object();
    private static final Lock LOCK = new ReentrantLock();
    private static final CountDownLatch WORK_DONE = new CountDownLatch(1);
    private static int work;
    private static long spins;

    static synchronized void busyStep() {
        spins++;
        if (work < WORK && ++work == WORK) {
            WORK_DONE.countDown();
        }
    }

    static synchronized void report() {
        System.out.println("ExitWhileLocked ok work=" + work);
        System.out.flush();
    }

    static synchronized void reportAndHalt(int status) {
        report();
        Runtime.getRuntime().halt(status);
    }

    static void startBystanders() {
        new Thread(() -> {
            synchronized (MONITOR) {
                System.out.println("FAILED: the monitor was released");
    }
}).start();
new Thread(() -> {
    LOCK.lock();
    System.out.println("FAILED: the lock was released");
}).start();
        new Thread(() -> {
            synchronized (NEVER_NOTIFIED) {
                try {
                    while (true) {
                        NEVER_NOTIFIED.wait();
        }
        }
        catch (InterruptedException e) {
            System.out.println("FAILED: the waiter was interrupted");
        }
        }
        }).start();
        for (int t = 0; t < 2; t++) {
            new Thread(() -> {
                while (true) {
                    busyStep();
                    Thread.yield();
                }
            }).start();
        }
        }

        public static void main(String[] args) throws InterruptedException {
            String mode = args.length > 0 ? args[0] : "both";
            int status = args.length > 1 ? Integer.parseInt(args[1]) : 0;
            LOCK.lock();
            synchronized (MONITOR) {
                startBystanders();
                WORK_DONE.await();
                if (mode.equals("halt")) {
                    reportAndHalt(status);
                } else if (mode.equals("exit")) {
                    Runtime.getRuntime().addShutdownHook(new Thread(ExitWhileLocked::report));
                    System.exit(status);
                } else {
                    Runtime.getRuntime().addShutdownHook(new Thread(() -> reportAndHalt(status)));
                    System.exit(99);
                }
            }
        }
        }
