import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A service to attach to, which uses every kind of lock until it is ended. It prints "hooked" and "restored"
 * as the code of one of its methods moves and moves back. With the argument "deadlock", two more threads are
 * deadlocked before it prints "ready".
 */
public class Warehouse {
    interface Chore {
        void run() throws InterruptedException;
    }

    static final class Ledger {
        volatile long entries;

        synchronized void add() {
            entries++;
        }
    }

    static final Object shelves = new Object();
    static final Ledger ledger = new Ledger();
    static final ReentrantLock door = new ReentrantLock();
    static final ReentrantReadWriteLock prices = new ReentrantReadWriteLock();
    static final BlockingQueue<Integer> orders = new ArrayBlockingQueue<>(1);
    static final Object bell = new Object();
    static volatile long rings;

    static final Object crate = new Object();
    static final ReentrantLock forklift = new ReentrantLock();
    static final CountDownLatch bothHold = new CountDownLatch(2);

    static void pick() throws InterruptedException {
        orders.take();
        synchronized (shelves) {
            ledger.add();
            Thread.sleep(1);
        }
        door.lock();
        try {
            Thread.sleep(1);
        } finally {
            door.unlock();
        }
        synchronized (bell) {
            bell.notifyAll();
        }
    }

    static void order() throws InterruptedException {
        prices.readLock().lock();
        try {
            orders.put(1);
        } finally {
            prices.readLock().unlock();
        }
    }

    static void listen() throws InterruptedException {
        synchronized (bell) {
            bell.wait();
        }
        try {
            refuse();
        } catch (IllegalStateException expected) {
            rings++;
        }
    }

    static synchronized void refuse() {
        throw new IllegalStateException();
    }

    static synchronized int position() {
        return StackWalker.getInstance().walk(frames -> frames.findFirst().orElseThrow().getByteCodeIndex());
    }

    static void runForEver(Chore chore) {
        try {
            for (;;) {
                chore.run();
            }
        } catch (InterruptedException end) {
            // Nothing interrupts it.
        }
    }

    static Thread repeat(String name, Chore chore) {
        Thread thread = new Thread(() -> runForEver(chore), name);
        thread.start();
        return thread;
    }

    static void load() throws InterruptedException {
        synchronized (crate) {
            bothHold.countDown();
            bothHold.await();
            forklift.lock();
        }
    }

    static void drive() throws InterruptedException {
        forklift.lock();
        bothHold.countDown();
        bothHold.await();
        synchronized (crate) {
            forklift.unlock();
        }
    }

    static void deadlock() throws InterruptedException {
        Thread loader = repeat("loader", Warehouse::load);
        Thread driver = repeat("driver", Warehouse::drive);
        while (!forklift.hasQueuedThreads() || loader.getState() != Thread.State.WAITING
                || driver.getState() != Thread.State.BLOCKED) {
            Thread.sleep(1);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int i = 1; i <= 3; i++) {
            repeat("picker-" + i, Warehouse::pick);
        }
        repeat("clerk", Warehouse::order);
        repeat("listener", Warehouse::listen);
        if (arguments.length > 0) {
            deadlock();
        }
        int original = position();
        Laps.report(() -> Math.min(ledger.entries, rings), 40);
        System.out.println("ready");
        for (int count = 1;; count++) {
            while (position() == original) {
                Thread.sleep(2);
            }
            System.out.println("hooked " + count);
            while (position() != original) {
                Thread.sleep(2);
            }
            System.out.println("restored " + count);
        }
    }
}
