// Futures race with their timeouts, and a parallel stream takes whichever match it finds first.
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

public class AsyncTimeouts {
    static String work() {
        LockSupport.parkNanos(900_000);
        return Thread.currentThread().getName();
    }

    public static void main(String[] args) throws InterruptedException {
        ForkJoinPool pool = new ForkJoinPool(3);
        Workers.race(worker -> {
            List<Object> results = new ArrayList<>();
            for (int i = 0; i < 10; i++) {
                results.add(CompletableFuture.supplyAsync(AsyncTimeouts::work, pool)
                                    .orTimeout(1, TimeUnit.MILLISECONDS)
                                    .exceptionally(e -> "late")
                                    .join());
                results.add(IntStream.range(0, 5_000).parallel().filter(n -> n % 7 == 0).findAny());
            }
            return results;
        });
    }
}
