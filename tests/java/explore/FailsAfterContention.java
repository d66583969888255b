// expect: exception
// Fails however its threads interleave, so that any recording of it can be shrunk to no preemption.
import java.util.concurrent.atomic.AtomicInteger;

public class FailsAfterContention {
    public static void main(String[] args) throws InterruptedException {
        AtomicInteger count = new AtomicInteger();
        Runnable work = () -> {
            for (int i = 0; i < 30; i++) {
                count.incrementAndGet();
                Thread.yield();
            }
        };
        Thread other = new Thread(work);
        other.start();
        work.run();
        other.join();
        throw new IllegalStateException("counted " + count);
    }
}
