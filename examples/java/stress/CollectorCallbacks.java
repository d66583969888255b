// Objects that were used as monitors die, and the finalizer thread, a Cleaner and a ReferenceQueue reader
// take application locks at moments the collector chooses, while a shared WeakHashMap empties itself.
// Last line: CollectorCallbacks ok finalized=6000 cleaned=6000 enqueued=6000 weakEntries=0
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;

public class CollectorCallbacks {
    private static final int THREADS = 3;
    private static final int OBJECTS_PER_THREAD = 2_000;
    private static final int TOTAL = THREADS * OBJECTS_PER_THREAD;
    private static final Cleaner CLEANER = Cleaner.create();
    private static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();
    private static final Set<Reference<?>> PHANTOMS = ConcurrentHashMap.newKeySet();
    private static final Map<Object, Integer> WEAK = Collections.synchronizedMap(new WeakHashMap<>());
    private static final Tally FINALIZED = new Tally();
    private static final Tally CLEANED = new Tally();
    private static final Tally ENQUEUED = new Tally();

    static final class Tally {
        private int count;

        synchronized void increment() {
            count++;
        }

        synchronized int get() {
            return count;
        }
    }

    static final class Resource {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected synchronized void finalize() {
            FINALIZED.increment();
        }
    }

    static void allocate() {
        for (int i = 0; i < OBJECTS_PER_THREAD; i++) {
            Resource resource = new Resource();
            synchronized (resource) {
                CLEANER.register(resource, CLEANED::increment);
                PHANTOMS.add(new PhantomReference<>(resource, QUEUE));
                WEAK.put(resource, FINALIZED.get() + CLEANED.get());
            }
            if (i % 500 == 499) {
                System.gc();
            }
        }
    }

    static void drainQueue() {
        try {
            while (PHANTOMS.remove(QUEUE.remove())) {
                ENQUEUED.increment();
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static boolean allGone() {
        return FINALIZED.get() == TOTAL && CLEANED.get() == TOTAL && ENQUEUED.get() == TOTAL
                && WEAK.isEmpty();
    }

    public static void main(String[] args) throws InterruptedException {
        Thread drainer = new Thread(CollectorCallbacks::drainQueue);
        drainer.setDaemon(true);
        drainer.start();
        Thread[] allocators = new Thread[THREADS];
        for (int t = 0; t < THREADS; t++) {
            allocators[t] = new Thread(CollectorCallbacks::allocate);
            allocators[t].start();
        }
        for (Thread allocator : allocators) {
            allocator.join();
        }
        for (int attempt = 0; attempt < 500 && !allGone(); attempt++) {
            System.gc();
            Thread.sleep(20);
        }
        boolean ok = allGone();
        System.out.println("CollectorCallbacks " + (ok ? "ok" : "FAILED") + " finalized=" + FINALIZED.get()
                + " cleaned=" + CLEANED.get() + " enqueued=" + ENQUEUED.get()
                + " weakEntries=" + WEAK.size());
        System.exit(ok ? 0 : 1);
    }
}
