package java.lang;

import static java.lang.SyncPointRecorder.mute;
import static java.lang.SyncPointRecorder.unmute;

import java.util.function.BooleanSupplier;

/**
 * The hooks that follow virtual threads; see agent/virtual_threads.h. Rewritten code reaches them through
 * SyncPointRecorder, which inherits them.
 */
public abstract class SyncPointVirtual extends SyncPointReferences {
    /** Two of VirtualThread's states. */
    private static final int RUNNING = 2;
    private static final int TERMINATED = 99;

    /** Stands for the end of a text. */
    private static final int NO_LETTER = -1;

    /** Whether a replay schedules virtual threads, which may then step aside; see agent/carriers.h. */
    static boolean hasCarriers;

    SyncPointVirtual() {}

    public static native void starting(Object thread, Object container, int site);

    public static native void waited(int site);

    public static native void interruptedWait(Object thread, Object unused, int site);

    public static native void mounted(Object thread, int site);

    public static native void unmounting(Object thread, Object unused, int site);

    public static native void yielding(Object thread, Object unused, int site);

    public static native void yielded(Object thread, int site);

    public static native void parked(Object thread, int site);

    public static native void polled(Object unused, int site);

    // These three pass the current thread, which JVMTI would not give once the JVM is shutting down.

    public static void begun(int site) {
        begin(Thread.currentThread());
    }

    public static void ending(Object thread, Object unused, int site) {
        beginEnd(thread, Thread.currentThread());
    }

    public static void ended(Object thread, int site) {
        end(thread, Thread.currentThread());
    }

    public static void polling(int file, int event, long nanos, BooleanSupplier isOpen, int site) {
        polling(file);
    }

    public static void polling(int selector, long nanos, int site) {
        polling(selector);
    }

    public static void parking(Object thread, Object unused, int site) {
        if (beginPark()) {
            stepAside();
            givePermit();
        }
    }

    /** In a replay, frees the carrier if the thread's turn is over and it is not pinned. */
    static void stepAside() {
        if (hasCarriers && mayStepAside()) {
            mute();
            try {
                Thread.yield();
            } finally {
                unmute();
            }
        }
    }

    /** Outside the scheduler's own code, all that matters of the state is whether the thread has ended. */
    public static int endState(int actual, Object thread, int site) {
        if (SyncPointRecorder.threadFlag(actual == TERMINATED, thread, site)) {
            return TERMINATED;
        }
        return actual == TERMINATED ? RUNNING : actual;
    }

    /** What toString() gives ends in the thread's state and its carrier's name, which are values. */
    public static Object description(Object actual, Object thread, int site) {
        String text = (String) actual;
        int next = text.lastIndexOf("]/") + 2;
        StringBuilder seen = new StringBuilder(text.substring(0, next));
        while (true) {
            int letter =
                    SyncPointRecorder.value(next < text.length() ? text.charAt(next++) : NO_LETTER, site);
            if (letter == NO_LETTER) {
                return seen.toString();
            }
            seen.append((char) letter);
        }
    }

    /** Stands in for the carrier where java.util.concurrent would let its state steer a virtual thread. */
    public static Object ownThread(Object carrier) {
        return Thread.currentThread();
    }

    /** Stands in for the call that would keep the classes that the scheduler loads from the rewriter. */
    public static void hideFrames(Object thread, boolean hides) {}

    private static native void begin(Object thread);

    private static native void beginEnd(Object thread, Object carrier);

    private static native void end(Object thread, Object carrier);

    /** Returns true if the park is to return at once. */
    private static native boolean beginPark();

    private static native void givePermit();

    private static native void polling(int file);

    private static native boolean mayStepAside();
}
