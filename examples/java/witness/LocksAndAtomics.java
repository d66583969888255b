// Explicit locks and lock-free primitives, one phase each: tryLock, read/write and stamped locks,
// a CAS loop, a VarHandle, a bare volatile and a LongAdder that is read while it is updated.
// Prints one digest per phase of what every thread observed.
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

public class LocksAndAtomics {
    private static final int THREADS = 4;
    private static final int STEPS = 5_000;

    private final Lock mutex = new ReentrantLock();
    private final ReadWriteLock readWrite = new ReentrantReadWriteLock();
    private final StampedLock stamped = new StampedLock();
    private final AtomicLong atomic = new AtomicLong();
    private final LongAdder adder = new LongAdder();
    private long guarded;
    private long ticket;
    private volatile long version;
    private volatile int lastWriter;

    interface Step {
        long run(int thread, int step);
    }

    long tryLock(int thread, int step) {
        if (!mutex.tryLock()) {
            return -1;
        }
        try {
            return guarded = guarded * 31 + thread;
        } finally {
            mutex.unlock();
        }
    }

    long readOrWrite(int thread, int step) {
        boolean write = step % 5 == 0;
        Lock lock = write ? readWrite.writeLock() : readWrite.readLock();
        lock.lock();
        try {
            if (write) {
                guarded = guarded * 31 + thread;
            }
            return guarded;
        } finally {
            lock.unlock();
        }
    }

    long optimistic(int thread, int step) {
        if (step % 4 == 0) {
            long stamp = stamped.writeLock();
            try {
                return version = version * 31 + thread;
            } finally {
                stamped.unlockWrite(stamp);
            }
        }
        long stamp = stamped.tryOptimisticRead();
        long value = version;
        return stamped.validate(stamp) ? value : -1;
    }

    long compareAndSet(int thread, int step) {
        for (int retries = 0;; retries++) {
            long current = atomic.get();
            if (atomic.compareAndSet(current, current * 31 + thread)) {
                return current + retries;
            }
        }
    }

    long swapVolatile(int thread, int step) {
        int previous = lastWriter;
        lastWriter = thread;
        return previous;
    }

    long addAndSum(int thread, int step) {
        adder.add(thread);
        return adder.sum();
    }

    static long race(Step body) throws InterruptedException {
        CyclicBarrier start = new CyclicBarrier(THREADS);
        long[] seen = new long[THREADS];
        Thread[] threads = new Thread[THREADS];
        for (int t = 0; t < THREADS; t++) {
            int id = t;
            threads[t] = new Thread(() -> {
                try {
                    start.await();
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
                for (int step = 0; step < STEPS; step++) {
                    seen[id] = seen[id] * 1_000_003 + body.run(id + 1, step);
                    if (step % 250 == 0) {
                        Thread.yield();
                    }
                }
            });
            threads[t].start();
        }
        long digest = 0;
        for (int t = 0; t < THREADS; t++) {
            threads[t].join();
            digest = digest * 1_000_003 + seen[t];
        }
        return digest;
    }

    public static void main(String[] args) throws Exception {
        LocksAndAtomics shared = new LocksAndAtomics();
        VarHandle ticket = MethodHandles.lookup().findVarHandle(LocksAndAtomics.class, "ticket", long.class);
        System.out.printf("trylock=%x readwrite=%x stamped=%x cas=%x varhandle=%x volatile=%x adder=%x%n",
                race(shared::tryLock), race(shared::readOrWrite), race(shared::optimistic),
                race(shared::compareAndSet), race((thread, step) -> (long) ticket.getAndAdd(shared, 1L)),
                race(shared::swapVolatile), race(shared::addAndSum));
    }
}
