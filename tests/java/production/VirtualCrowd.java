// jdk: 21
// As many virtual threads as the first argument says are alive at once. They queue for a monitor, sleep,
// and wait for a latch or, given a second argument, in Object.wait.
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class VirtualCrowd {
    private static final Object MONITOR = new Object();
    private static long digest;
    private static boolean isOpen;

    private static void pass(int number) {
        synchronized (MONITOR) {
            digest = 31 * digest + number;
        }
    }

    private static void awaitOpening() throws InterruptedException {
        synchronized (MONITOR) {
            while (!isOpen) {
                MONITOR.wait();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        CountDownLatch arrivals = new CountDownLatch(count);
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < count; i++) {
                int number = i;
                executor.submit(() -> {
                    pass(number);
                    Thread.sleep(1);
                    arrivals.countDown();
                    if (args.length > 1) {
                        awaitOpening();
                    }
                    arrivals.await();
                    pass(number);
                    return null;
                });
            }
            arrivals.await();
            synchronized (MONITOR) {
                isOpen = true;
                MONITOR.notifyAll();
            }
        }
        System.out.println(count + " threads, " + digest);
    }
}
