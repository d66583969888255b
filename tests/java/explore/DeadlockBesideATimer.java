// expect: deadlock
// A timer that ticks for ever does not hide a lost wake-up.
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

public class DeadlockBesideATimer {
    public static void main(String[] args) throws InterruptedException {
        AtomicLong ticks = new AtomicLong();
        CountDownLatch firstTick = new CountDownLatch(1);
        Thread timer = new Thread(() -> {
            try {
                while (true) {
                    if (ticks.incrementAndGet() == 1) {
                        firstTick.countDown();
                    }
                    Thread.sleep(100);
                }
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        timer.setDaemon(true);
        timer.start();
        ticks.incrementAndGet();
        firstTick.await();
    }
}
