// expect: pass
// options: --fail-on-race --schedules 10
// A long run of reads fires no generous timeout, a blocking write takes everything, an interrupt orders,
// and Thread.stop ends a wait.
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

public class NoFalseAlarms {
    private static String reason;

    public static void main(String[] args)
            throws InterruptedException, IOException, ReflectiveOperationException {
        Pipe pipe = Pipe.open();
        try (Pipe.SinkChannel sink = pipe.sink()) {
            assert sink.write(new ByteBuffer[] {ByteBuffer.allocate(8000), ByteBuffer.allocate(100)}) == 8100;
        }
        pipe.source().close();

        AtomicInteger constant = new AtomicInteger(1);
        CountDownLatch done = new CountDownLatch(1);
        Thread worker = new Thread(() -> {
            for (int sum = 0; sum < 200_000;) {
                sum += constant.get();
            }
            done.countDown();
            try {
                synchronized (constant) {
                    while (true) {
                        constant.wait();
                    }
                }
            } catch (InterruptedException e) {
                assert reason != null;
            }
        });
        worker.start();
        assert done.await(30, TimeUnit.SECONDS);
        reason = "finished";
        worker.interrupt();
        if (Runtime.version().feature() < 20) {
            stopAWaiter();
        }
    }

    private static void stopAWaiter() throws InterruptedException, ReflectiveOperationException {
        Thread waiter = new Thread(new Semaphore(0)::acquireUninterruptibly);
        waiter.start();
        Thread.class.getMethod("stop").invoke(waiter);
        waiter.join();
    }
}
