import java.util.ArrayList;
import java.util.List;

/** Two threads make a known number of calls: recursive ones, ones that throw, and ones that lock. */
public class TracedCalls {
    private final List<String> order = new ArrayList<>();

    TracedCalls(boolean unused) {
        this(unused ? 1 : 2);
    }

    TracedCalls(int unused) {}

    /** fibonacci(24) makes 150,049 calls. */
    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static void fall(long depth, String[] unused) {
        if (depth == 0) {
            throw new IllegalStateException();
        }
        fall(depth - 1, unused);
    }

    synchronized void note(String name) {
        order.add(name);
    }

    void work(String name) {
        for (int i = 0; i < 10; i++) {
            try {
                fall(2, null);
            } catch (IllegalStateException expected) {
                note(name);
                Thread.yield();
            }
        }
        note(name + fibonacci(24));
    }

    public static void main(String[] args) throws InterruptedException {
        TracedCalls calls = new TracedCalls(true);
        Thread other = new Thread(() -> calls.work("b"), "other");

        other.start();
        calls.work("a");
        other.join();
        System.out.println(calls.order);
        System.exit(0);
    }
}
