// expect: pass
// options: --schedules 6
// A thread waits for a reference that System.gc() enqueues, and the JDK joins a finalizer thread of its own.
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;

public class AwaitsTheCollector {
    @SuppressWarnings("removal")
    public static void main(String[] args) throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> reference = new WeakReference<>(new Object(), queue);
        Thread waiter = new Thread(() -> {
            try {
                assert queue.remove() == reference;
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        waiter.start();
        Thread.sleep(5_000);
        System.gc();
        System.runFinalization();
        waiter.join();
    }
}
