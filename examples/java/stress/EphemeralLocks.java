// Four threads create, lock, share and drop 10 million lock objects (argument: scale), then check that
// the objects were collected and that the live heap did not grow with their number.
// Last line by default: EphemeralLocks ok locks=10000000 collected=true bounded=true
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReferenceArray;

public class EphemeralLocks {
    private static final int THREADS = 4;
    private static final int SLOTS = 1_024;
    private static final long HEAP_GROWTH_LIMIT = 64L << 20;

    static final class Cell {
        private final byte[] payload = new byte[64];

        synchronized int touch() {
            return ++payload[0];
        }
    }

    /** Returns weak references to a sample of the cells. */
    static List<WeakReference<Cell>> churn(AtomicReferenceArray<Cell> slots, long count) {
        List<WeakReference<Cell>> sample = new ArrayList<>();
        for (long i = 0; i < count; i++) {
            Cell cell = new Cell();
            cell.touch();
            Cell evicted = slots.getAndSet((int) (i % SLOTS), cell);
            if (evicted != null && evicted.touch() != 2) {
                throw new AssertionError("a cell must be locked exactly twice");
            }
            if (i % 10_000 == 0) {
                sample.add(new WeakReference<>(cell));
            }
        }
        return sample;
    }

    static long liveHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    public static void main(String[] args) throws Exception {
        long each = (long) (10_000_000 * (args.length > 0 ? Double.parseDouble(args[0]) : 1)) / THREADS;
        long before = liveHeap();
        AtomicReferenceArray<Cell> slots = new AtomicReferenceArray<>(SLOTS);
        List<FutureTask<List<WeakReference<Cell>>>> jobs = new ArrayList<>();
        for (int t = 0; t < THREADS; t++) {
            jobs.add(new FutureTask<>(() -> churn(slots, each)));
            new Thread(jobs.get(t)).start();
        }
        List<WeakReference<Cell>> sample = new ArrayList<>();
        for (FutureTask<List<WeakReference<Cell>>> job : jobs) {
            sample.addAll(job.get());
        }
        for (int slot = 0; slot < SLOTS; slot++) {
            slots.set(slot, null);
        }
        liveHeap();
        boolean bounded = liveHeap() - before < HEAP_GROWTH_LIMIT;
        // A small fixed cache of recently used locks is tolerable; retaining them in general is not.
        boolean collected = sample.stream().filter(cell -> cell.get() != null).count() <= sample.size() / 20;
        System.out.println("EphemeralLocks " + (collected && bounded ? "ok" : "FAILED")
                + " locks=" + each * THREADS + " collected=" + collected + " bounded=" + bounded);
        System.exit(collected && bounded ? 0 : 1);
    }
}
