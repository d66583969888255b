// Runs one job on several threads at once, and prints their results in the order in which they end.
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;

final class Workers {
    static final int COUNT = 4;

    interface Job {
        Object run(int worker) throws Throwable;
    }

    private Workers() {}

    static void race(Job job) throws InterruptedException {
        CyclicBarrier start = new CyclicBarrier(COUNT);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < COUNT; i++) {
            int worker = i;
            threads.add(new Thread(() -> {
                try {
                    start.await();
                    System.out.println(worker + ": " + job.run(worker));
                } catch (Throwable e) {
                    throw new AssertionError(e);
                }
            }));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
