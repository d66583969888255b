// Threads start one another after the main thread has ended, and print what tells them apart.
import java.util.concurrent.atomic.AtomicInteger;

public class ThreadsOutliveMain {
    private static final AtomicInteger NUMBERS = new AtomicInteger();
    private static final ThreadLocal<Integer> NUMBER = ThreadLocal.withInitial(NUMBERS::incrementAndGet);

    static void startMany(int count, Runnable task) {
        for (int i = 0; i < count; i++) {
            new Thread(task).start();
        }
    }

    public static void main(String[] args) {
        startMany(4,
                () -> startMany(30, () -> System.out.println(Thread.currentThread() + " " + NUMBER.get())));
    }
}
