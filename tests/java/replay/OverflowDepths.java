// Prints how far recursions of several shapes got, which varies as the JIT compiles them.
import java.util.ArrayList;
import java.util.List;
import java.util.Vector;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

public class OverflowDepths {
    private static final AtomicInteger SHARED = new AtomicInteger();

    private final Vector<Object> vector = new Vector<>();
    private final Runnable next = this::throughHelpers;
    private int calls;
    private int unwound;

    void plain() {
        calls++;
        plain();
    }

    void throughHelpers() {
        count();
        try {
            next.run();
        } finally {
            count();
            unwound++;
        }
    }

    void count() {
        calls++;
    }

    void catchingItself() {
        try {
            calls++;
            catchingItself();
        } catch (StackOverflowError e) {
            count();
        }
    }

    synchronized void locking() {
        calls++;
        locking();
    }

    void withEvents() {
        calls += SHARED.incrementAndGet() + vector.size();
        withEvents();
    }

    static List<Integer> depths() {
        List<Consumer<OverflowDepths>> shapes = List.of(OverflowDepths::plain, OverflowDepths::throughHelpers,
                OverflowDepths::catchingItself, OverflowDepths::locking, OverflowDepths::withEvents);
        List<Integer> depths = new ArrayList<>();
        for (int round = 0; round < 3; round++) {
            for (Consumer<OverflowDepths> shape : shapes) {
                OverflowDepths counts = new OverflowDepths();
                try {
                    shape.accept(counts);
                } catch (StackOverflowError expected) {
                    counts.unwound++;
                }
                depths.add(counts.calls + counts.unwound);
            }
        }
        return depths;
    }

    public static void main(String[] args) throws InterruptedException {
        Thread small = new Thread(null, () -> System.out.println(depths()), "small", 200_000);
        small.start();
        OverflowDepths counts = new OverflowDepths();
        try {
            counts.plain();
        } catch (StackOverflowError expected) {
            System.out.println(counts.calls);
        }
        small.join();
    }
}
