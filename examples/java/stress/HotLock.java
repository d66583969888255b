// Four threads fight over one monitor for 100 million tiny critical sections: the worst case for
// recording cost and schedule size. Arguments: scale (0.01 is quick, 50 passes 2^32), then optionally
// "reentrant" to use a ReentrantLock. Last line by default: HotLock ok operations=100000000
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

public class HotLock {
    private static final int THREADS = 4;

    private final Lock lock = new ReentrantLock();
    private long operations;

    synchronized void underMonitor() {
        operations++;
    }

    void underLock() {
        lock.lock();
        try {
            operations++;
        } finally {
            lock.unlock();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        long each = Math.round(100_000_000 * (args.length > 0 ? Double.parseDouble(args[0]) : 1)) / THREADS;
        HotLock hot = new HotLock();
        Runnable operation =
                args.length > 1 && args[1].equals("reentrant") ? hot::underLock : hot::underMonitor;
        Thread[] threads = new Thread[THREADS];
        for (int t = 0; t < THREADS; t++) {
            threads[t] = new Thread(() -> {
                for (long i = 0; i < each; i++) {
                    operation.run();
                }
            });
            threads[t].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        if (hot.operations != each * THREADS) {
            throw new AssertionError("lost updates: " + hot.operations);
        }
        System.out.println("HotLock ok operations=" + hot.operations);
    }
}
