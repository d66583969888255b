// expect: pass
// Generous timeouts never fire, long sleeps cost nothing, and threads that outlive main are ended.
import java.time.Duration;
import java.time.Instant;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

public class PoolsAndTimers {
    public static void main(String[] args) throws Exception {
        assert IntStream.range(0, 16).parallel().sum() == 120;
        assert CompletableFuture.supplyAsync(() -> 1).thenApplyAsync(n -> n + 1).get(30, TimeUnit.SECONDS)
                == 2;

        CountDownLatch ticks = new CountDownLatch(4);
        ScheduledExecutorService scheduler = Executors.newScheduledThreadPool(1, task -> {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            return thread;
        });
        Instant start = Instant.now();
        scheduler.scheduleAtFixedRate(ticks::countDown, 1, 1, TimeUnit.HOURS);
        new Timer(true).schedule(new TimerTask() {
            @Override
            public void run() {
                ticks.countDown();
            }
        }, TimeUnit.MINUTES.toMillis(90));
        assert ticks.await(1, TimeUnit.DAYS);
        assert Duration.between(start, Instant.now()).toHours() == 3;
    }
}
