// Which worker runs which task: a pool that grows and sheds load, fork/join stealing, a parallel
// stream, racing CompletableFutures, and a ScheduledExecutor interleaved with a Timer.
// Prints one digest per framework.
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.RecursiveTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

public class ExecutorPlacement {
    static long worker() {
        Thread.yield();
        return Thread.currentThread().getName().hashCode();
    }

    static long growingPool() throws Exception {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(1, 6, 1, TimeUnit.MILLISECONDS,
                new ArrayBlockingQueue<>(4), new ThreadPoolExecutor.CallerRunsPolicy());
        List<Future<Long>> results = new ArrayList<>();
        for (int i = 1; i <= 300; i++) {
            results.add(pool.submit(ExecutorPlacement::worker));
            if (i % 60 == 0) {
                Thread.sleep(2);
            }
        }
        long digest = 0;
        for (Future<Long> result : results) {
            digest = mix(digest, result.get());
        }
        pool.shutdown();
        return mix(digest, pool.getLargestPoolSize());
    }

    static final class Split extends RecursiveTask<Long> {
        private static final long serialVersionUID = 1L;
        private final int depth;

        Split(int depth) {
            this.depth = depth;
        }

        @Override
        protected Long compute() {
            if (depth == 0) {
                return worker();
            }
            Split left = new Split(depth - 1);
            left.fork();
            long right = new Split(depth - 1).compute();
            return mix(Long.rotateLeft(left.join(), depth), right);
        }
    }

    static int streamPlacement() {
        return Arrays.hashCode(IntStream.range(0, 64).parallel().mapToLong(i -> worker()).toArray());
    }

    static long parallelStreams(ForkJoinPool pool) throws Exception {
        long digest = 0;
        for (int round = 0; round < 20; round++) {
            digest = mix(digest, streamPlacement());
            digest = mix(digest, pool.submit(ExecutorPlacement::streamPlacement).get());
        }
        return digest;
    }

    static long futures(ForkJoinPool pool) {
        long digest = 0;
        for (int round = 0; round < 80; round++) {
            CompletableFuture<Long> first = CompletableFuture.supplyAsync(ExecutorPlacement::worker, pool);
            CompletableFuture<Long> second = CompletableFuture.supplyAsync(() -> - worker(), pool);
            digest = mix(digest, first.applyToEither(second, winner -> mix(winner, worker())).join());
        }
        return digest;
    }

    static long timers() throws InterruptedException {
        List<Integer> fired = new ArrayList<>();
        CountDownLatch done = new CountDownLatch(90);
        ScheduledExecutorService scheduler = Executors.newScheduledThreadPool(2);
        Timer timer = new Timer();
        for (int i = 0; i < 90; i++) {
            int id = i;
            TimerTask task = new TimerTask() {
                @Override
                public void run() {
                    synchronized (fired) {
                        fired.add(id);
                    }
                    done.countDown();
                }
            };
            if (i % 3 == 0) {
                timer.schedule(task, i % 11);
            } else {
                scheduler.schedule(task, i % 11, TimeUnit.MILLISECONDS);
            }
        }
        done.await();
        timer.cancel();
        scheduler.shutdown();
        return fired.hashCode();
    }

    public static void main(String[] args) throws Exception {
        ForkJoinPool pool = new ForkJoinPool(4);
        System.out.printf("pool=%x forkjoin=%x stream=%x futures=%x timers=%x%n", growingPool(),
                pool.invoke(new Split(9)), parallelStreams(pool), futures(pool), timers());
        pool.shutdown();
    }

    private static long mix(long digest, long value) {
        return digest * 1_000_003 + value;
    }
}
