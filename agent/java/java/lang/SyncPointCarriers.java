package java.lang;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import jdk.internal.misc.InnocuousThread;

/** The scheduler of one virtual thread in a replay; see agent/carriers.h. Only muted code calls it. */
final class SyncPointCarriers implements Executor {
    private static Executor pool;

    private final int index;
    private final Runnable continuation;

    private SyncPointCarriers(int index, Runnable continuation) {
        this.index = index;
        this.continuation = continuation;
    }

    private static void start(int limit, int idleMillis) {
        pool = new ThreadPoolExecutor(0, limit, idleMillis, TimeUnit.MILLISECONDS, new SynchronousQueue<>(),
                SyncPointCarriers::newCarrier);
        SyncPointVirtual.hasCarriers = true;
        newCarrier(SyncPointCarriers::dispatch).start();
    }

    private static Thread newCarrier(Runnable work) {
        Thread carrier = InnocuousThread.newSystemThread("reweave carrier", work);
        carrier.setDaemon(true);
        return carrier;
    }

    private static void dispatch() {
        while (true) {
            carry(awaitSummons());
        }
    }

    private static void carry(Runnable task) {
        try {
            pool.execute(task);
        } catch (RejectedExecutionException | OutOfMemoryError e) {
            refuse(e instanceof RejectedExecutionException);
        }
    }

    /** The virtual threads that this one's muted code starts inherit its scheduler, and have no turns. */
    @Override
    public void execute(Runnable task) {
        if (task != continuation || !detain(index)) {
            carry(task);
        }
    }

    private static native Runnable awaitSummons();

    /** Returns true if the thread is to stay unmounted until it is summoned. */
    private static native boolean detain(int index);

    private static native void refuse(boolean isAtLimit);
}
