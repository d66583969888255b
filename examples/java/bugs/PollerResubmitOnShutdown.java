// expect: exception
// needs: sync
// A poller checks isShutdown() and then submits itself again. A shutdown between the two calls
// makes the submission throw RejectedExecutionException on a pool thread.
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;

public class PollerResubmitOnShutdown implements Runnable {
    private final ExecutorService pool = Executors.newFixedThreadPool(2);
    private final Queue<String> inbox = new ConcurrentLinkedQueue<>(List.of("a", "b", "c", "d"));
    private final CountDownLatch handled = new CountDownLatch(inbox.size());
    private final boolean fixed;

    PollerResubmitOnShutdown(boolean fixed) {
        this.fixed = fixed;
    }

    @Override
    public void run() {
        if (inbox.poll() == null) {
            return;
        }
        handled.countDown();
        if (pool.isShutdown()) {
            return;
        }
        try {
            pool.execute(this);
        } catch (RejectedExecutionException e) {
            boolean expected = fixed && pool.isShutdown();
            if (!expected) {
                throw e;
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        PollerResubmitOnShutdown poller =
                new PollerResubmitOnShutdown(args.length > 0 && args[0].equals("fixed"));
        poller.pool.execute(poller);
        poller.handled.await();
        poller.pool.shutdown();
    }
}
