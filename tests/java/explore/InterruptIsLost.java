// expect: deadlock
// Clearing a stale interrupt also clears one that has just arrived.
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

public class InterruptIsLost {
    public static void main(String[] args) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        Thread worker = new Thread(() -> {
            Thread.currentThread().interrupt();
            started.countDown();
            Thread.interrupted();
            try {
                new Semaphore(0).acquire();
            } catch (InterruptedException e) {
                System.out.println("stopped");
            }
        });
        worker.start();
        started.await();
        worker.interrupt();
    }
}
