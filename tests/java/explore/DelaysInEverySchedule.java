// expect: pass
// CompletableFuture's one timer thread is left with a task, which no later schedule may see.
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

public class DelaysInEverySchedule {
    private static volatile boolean isLate;

    public static void main(String[] args) {
        assert new CompletableFuture<String>()
                .completeOnTimeout("due", 5, TimeUnit.SECONDS)
                .join()
                .equals("due");
        assert !isLate;
        CompletableFuture.delayedExecutor(2, TimeUnit.SECONDS, Runnable::run).execute(() -> isLate = true);
    }
}
