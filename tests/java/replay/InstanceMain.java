// jdk: 25
// An instance main method, with scoped values, virtual threads and a join that takes a Duration.
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Gatherers;

class InstanceMain {
    private static final ScopedValue<Integer> BASE = ScopedValue.newInstance();
    private final AtomicInteger count = new AtomicInteger();

    void main() throws InterruptedException {
        List<Integer> numbers = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            Thread thread = Thread.ofVirtual().start(count::incrementAndGet);
            LockSupport.parkNanos(i * 5_000L);
            numbers.add(thread.join(Duration.ofNanos(1)) ? count.get() : -1);
        }
        ScopedValue.where(BASE, 100).run(
                ()
                        -> IO.println(
                                numbers.stream()
                                        .gather(Gatherers.mapConcurrent(2, n -> n + count.incrementAndGet()))
                                        .toList()
                                + " " + BASE.get()));
    }
}
