// Several busy threads call System.exit, and a shutdown hook sees how far they had got.
import java.util.concurrent.atomic.AtomicInteger;

public class ExitFromWorkers {
    public static void main(String[] args) throws InterruptedException {
        AtomicInteger count = new AtomicInteger();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(count.get())));
        Workers.race(worker -> {
            while (count.incrementAndGet() % 20_000 != 0) {
                Thread.onSpinWait();
            }
            System.exit(0);
            return null;
        });
    }
}
