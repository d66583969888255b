package java.lang;

import java.lang.annotation.Native;

/**
 * What a traced method calls on entry and on every way out. Nothing here is an event.
 *
 * <p>The method keeps what enter() gives it, which is the depth of the call. So an exit that a stack
 * overflow has swallowed is made up for by the next one further out.
 */
public final class SyncPointTracer {
    @Native static final int NOT_TRACED = -1;

    /** The agent sets this once threads exist. */
    private static boolean isOn;

    private SyncPointTracer() {}

    /** Makes the JVM look up both natives, which do nothing without a thread. */
    static void link() {
        exited(null, entered(null, 0), false);
    }

    public static Object enter(int site) {
        int[] depth = {NOT_TRACED};
        if (isOn) {
            depth[0] = entered(Thread.currentThread(), site);
        }
        return depth;
    }

    public static void exit(Object call, boolean throwing) {
        int depth = ((int[]) call)[0];
        if (depth != NOT_TRACED) {
            exited(Thread.currentThread(), depth, throwing);
        }
    }

    private static native int entered(Thread thread, int site);

    private static native void exited(Thread thread, int depth, boolean throwing);
}
