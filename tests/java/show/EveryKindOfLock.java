// Takes each kind of lock a known number of times. Two threads take a monitor and a ReentrantLock in
// opposite orders, one after the other. With an argument, it fails in the end.
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

public class EveryKindOfLock {
    private static final Object MONITOR = new Object();

    private final ReentrantLock reentrant = new ReentrantLock();
    private final Condition never = reentrant.newCondition();
    private final ReentrantLock crowded = new ReentrantLock();
    private final ReentrantReadWriteLock readWrite = new ReentrantReadWriteLock();
    private final StampedLock stamped = new StampedLock();
    private final CountDownLatch firstIsDone = new CountDownLatch(1);
    private int unguarded;

    private void first() {
        synchronized (MONITOR) {
            reentrant.lock();
            reentrant.unlock();
        }
        firstIsDone.countDown();
        unguarded = 1;
        crowded.lock();
        crowded.unlock();
    }

    private void second() throws InterruptedException {
        firstIsDone.await();
        reentrant.lock();
        reentrant.lock();
        synchronized (MONITOR) {
            synchronized (MONITOR) {
                unguarded = 2;
            }
        }
        never.await(1, TimeUnit.MILLISECONDS);
        reentrant.unlock();
        reentrant.unlock();
    }

    private void alone() {
        readWrite.writeLock().lock();
        readWrite.readLock().lock();
        readWrite.writeLock().unlock();
        readWrite.readLock().unlock();
        stamped.unlock(stamped.tryConvertToWriteLock(stamped.readLock()));
        stamped.asReadLock().lock();
        stamped.asReadLock().unlock();
    }

    public static void main(String[] args) throws InterruptedException {
        EveryKindOfLock locks = new EveryKindOfLock();
        Thread first = new Thread(locks::first, "first");

        locks.crowded.lock();
        first.start();
        locks.second();
        while (first.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        locks.crowded.unlock();
        first.join();
        locks.alone();
        if (args.length > 0) {
            throw new IllegalStateException("outer", new ArithmeticException("inner"));
        }
    }
}
