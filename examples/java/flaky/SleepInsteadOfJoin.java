// The main thread gives a pool two milliseconds to fill a list, and does not wait for it.
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class SleepInsteadOfJoin {
    private static final int TASKS = 4;

    public static void main(String[] args) throws InterruptedException {
        List<Integer> done = new CopyOnWriteArrayList<>();
        ExecutorService pool = Executors.newFixedThreadPool(2);
        for (int i = 0; i < TASKS; i++) {
            int task = i;
            pool.execute(() -> done.add(task));
        }
        pool.shutdown();
        Thread.sleep(2);
        if (done.size() != TASKS) {
            throw new AssertionError("some tasks are not done");
        }
    }
}
