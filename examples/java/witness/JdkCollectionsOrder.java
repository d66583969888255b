// No lock or atomic appears in this source: every ordering decision is made inside a JDK class.
// Each class is exercised in a phase of its own, so none of them can order another by accident.
// Prints one digest per class.
import java.util.ArrayList;
import java.util.Hashtable;
import java.util.Map;
import java.util.Queue;
import java.util.Vector;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;

public class JdkCollectionsOrder {
    private static final int THREADS = 4;
    private static final int STEPS = 4_000;

    interface Step {
        long run(int thread, int step) throws InterruptedException;
    }

    /** Runs the step on every thread and digests what each thread observed. */
    static long race(Step body) throws InterruptedException {
        long[] seen = new long[THREADS];
        Thread[] threads = new Thread[THREADS];
        for (int t = 0; t < THREADS; t++) {
            int id = t;
            threads[t] = new Thread(() -> {
                try {
                    for (int step = 0; step < STEPS; step++) {
                        seen[id] = seen[id] * 1_000_003 + body.run(id, step);
                        if (step % 200 == 0) {
                            Thread.yield();
                        }
                    }
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            });
        }
        for (Thread thread : threads) {
            thread.start();
        }
        long digest = 0;
        for (int t = 0; t < THREADS; t++) {
            threads[t].join();
            digest = digest * 1_000_003 + seen[t];
        }
        return digest;
    }

    public static void main(String[] args) throws InterruptedException {
        StringBuffer buffer = new StringBuffer();
        race((thread, step) -> {
            buffer.append((char) ('a' + thread));
            return 0;
        });

        Vector<Integer> vector = new Vector<>();
        race((thread, step) -> vector.add(thread) ? 1 : 0);

        Map<Integer, Integer> table = new Hashtable<>();
        long tableOrder = race((thread, step) -> {
            Integer previous = table.put(step % 16, thread);
            return previous == null ? -1 : previous;
        });

        Map<Integer, Long> map = new ConcurrentHashMap<>(2);
        long mapOrder = race(
                (thread, step)
                        -> map.compute(step % 300, (key, old) -> (old == null ? 1 : old) * 31 + thread));

        Queue<Integer> linked = new ConcurrentLinkedQueue<>();
        long linkedOrder = race((thread, step) -> {
            if (thread % 2 == 0) {
                return linked.offer(thread * STEPS + step) ? 1 : 0;
            }
            Integer head = linked.poll();
            return head == null ? -1 : head;
        });

        BlockingQueue<Integer> blocking = new LinkedBlockingQueue<>(64);
        long blockingOrder = race((thread, step) -> {
            if (thread % 2 == 0) {
                blocking.put(thread * STEPS + step);
                return 0;
            }
            return blocking.take();
        });

        System.out.printf("buffer=%x vector=%x hashtable=%x compute=%x linked=%x blocking=%x%n",
                buffer.toString().hashCode(), new ArrayList<>(vector).hashCode(), tableOrder, mapOrder,
                linkedOrder, blockingOrder);
    }
}
