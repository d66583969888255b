// jdk: 21
// Virtual threads block in every way, and print what their order, their carriers and their stacks were.
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

public class VirtualThreadMedley {
    private static final int THREADS = 40;
    private static final Object MONITOR = new Object();
    private static final StringBuffer NEWS = new StringBuffer();
    private static final LongAdder SUM = new LongAdder();
    private static final SynchronousQueue<Integer> QUEUE = new SynchronousQueue<>();

    private static void block(int way) throws InterruptedException {
        switch (way) {
            case 0 -> Thread.sleep(1);
            case 1 -> LockSupport.parkNanos(500_000);
            case 2 -> Thread.yield();
            case 3 -> NEWS.append(QUEUE.poll(1, TimeUnit.MILLISECONDS));
            case 4 -> NEWS.append(QUEUE.offer(way, 1, TimeUnit.MILLISECONDS));
            case 5 -> NEWS.append(Thread.startVirtualThread(Thread::yield).join(Duration.ofNanos(50_000)));
            case 6 -> CompletableFuture.runAsync(SUM::increment).join();
            default -> {
                synchronized (MONITOR) {
                    MONITOR.notify();
                    MONITOR.wait(2);
                    LockSupport.parkNanos(10_000);
                }
            }
        }
    }

    private static void work() {
        for (int round = 0; round < 20; round++) {
            try {
                block(ThreadLocalRandom.current().nextInt(9));
                SUM.add(round);
            } catch (InterruptedException e) {
                NEWS.append(List.of(e.getStackTrace())).append('\n');
            }
        }
        NEWS.append(Thread.currentThread()).append(Thread.interrupted()).append('\n');
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            threads.add(Thread.ofVirtual().name("medley-", i).start(VirtualThreadMedley::work));
        }
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Thread thread : threads) {
                    executor.execute(VirtualThreadMedley::work);
                    executor.execute(thread::interrupt);
                    NEWS.append(thread.getState()).append(thread.isAlive()).append(thread);
                    LockSupport.unpark(thread);
                }
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(NEWS + " " + SUM + " " + threads.get(0).getClass());
    }
}
