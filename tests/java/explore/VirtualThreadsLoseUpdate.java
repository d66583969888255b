// jdk: 21
// expect: exception
// Two virtual threads check and then act.
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

public class VirtualThreadsLoseUpdate {
    public static void main(String[] args) {
        AtomicInteger count = new AtomicInteger();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 2; i++) {
                executor.execute(() -> count.set(count.get() + 1));
            }
        }
        assert count.get() == 2;
    }
}
