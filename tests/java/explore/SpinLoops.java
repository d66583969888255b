// expect: pass
// options: --schedules 10
// Spins on a plain field, a volatile, a compare-and-set, a monitor and the clock all come to an end.
import java.util.concurrent.atomic.AtomicBoolean;

public class SpinLoops {
    private static boolean plain;
    private static volatile boolean ordered;
    private static boolean guarded;
    private static final AtomicBoolean LOCKED = new AtomicBoolean(true);

    private static synchronized boolean guarded(boolean set) {
        return guarded |= set;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread spinner = new Thread(() -> {
            while (!plain) {
                Thread.onSpinWait();
            }
            while (!ordered || !LOCKED.compareAndSet(false, true) || !guarded(false)) {
                LOCKED.compareAndSet(true, !guarded(false));
            }
        });
        spinner.start();
        plain = true;
        Thread.sleep(2_000);
        ordered = true;
        guarded(true);
        LOCKED.set(false);
        spinner.join();
        for (long end = System.nanoTime() + 3_000_000_000L; System.nanoTime() - end < 0;) {
            Thread.onSpinWait();
        }
    }
}
