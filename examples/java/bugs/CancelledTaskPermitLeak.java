// expect: deadlock
// needs: sync
// A permit is taken on submission and returned in the task body's finally block. A FutureTask
// cancelled before it starts never runs its body, so close() waits for that permit forever.
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

public class CancelledTaskPermitLeak {
    private static final int LIMIT = 2;

    private final ExecutorService pool = Executors.newFixedThreadPool(LIMIT);
    private final Semaphore permits = new Semaphore(LIMIT);
    private final boolean fixed;

    CancelledTaskPermitLeak(boolean fixed) {
        this.fixed = fixed;
    }

    <T> Future<T> submit(Callable<T> work) throws InterruptedException {
        permits.acquire();
        FutureTask<T> task = new FutureTask<>(() -> {
            try {
                return work.call();
            } finally {
                if (!fixed) {
                    permits.release();
                }
            }
        });
        pool.execute(() -> {
            task.run();
            if (fixed) {
                permits.release();
            }
        });
        return task;
    }

    void close() throws InterruptedException {
        permits.acquire(LIMIT);
        pool.shutdown();
    }

    public static void main(String[] args) throws Exception {
        CancelledTaskPermitLeak fetcher =
                new CancelledTaskPermitLeak(args.length > 0 && args[0].equals("fixed"));
        Future<String> prefetch = fetcher.submit(() -> "appendix");
        StringBuilder document = new StringBuilder();
        for (int i = 1; i <= 3; i++) {
            int page = i;
            document.append(fetcher.submit(() -> "page " + page).get());
        }
        prefetch.cancel(false);
        fetcher.close();
    }
}
