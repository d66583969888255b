package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;

/**
 * The bridge of a capture, which a JVM gets in place of the other when reweave attaches to it. Its hooks are
 * those of rewriter/capture_rules.c and of monitors. They change nothing, never block and throw nothing.
 *
 * <p>The class stays for as long as the JVM, and so do hooks in frames that never return. Outside a capture
 * they find the gate closed.
 */
public final class SyncPointRecorder {
    /* As in common/capture_area.h. */
    static final int ENTER = 1;
    static final int EXIT = 2;
    static final int OWN = 3;
    static final int DISOWN = 4;
    static final int SHARE = 5;
    static final int UNSHARE = 6;
    static final int AWAIT = 7;
    static final int NOTIFY = 8;
    static final int NOTIFY_ALL = 9;
    static final int PARK = 10;
    static final int TIMED_PARK = 11;
    static final int RETURN = 12;
    static final int UNPARK = 13;

    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    /** Set before any class is hooked. */
    private static long gate;
    private static Class<?> poolWorker;

    private SyncPointRecorder() {}

    /** Throws until the agent's library can be linked, and otherwise links all that the hooks use. */
    static void start(long gateAddress) throws ClassNotFoundException {
        captureEvent(0, Thread.currentThread(), null, 0);
        poolWorker = Class.forName("java.util.concurrent.ThreadPoolExecutor$Worker", false, null);
        gate = gateAddress;
        note(RETURN, null, 0);
    }

    private static native void captureEvent(int kind, Thread thread, Object object, int site);

    private static boolean isOpen() {
        return UNSAFE.getIntVolatile(null, gate) != 0;
    }

    /** A stack overflow here could leave one of the JDK's locks half taken. */
    @DontInline
    private static void send(int kind, Object object, int site) {
        try {
            captureEvent(kind, Thread.currentThread(), object, site);
        } catch (StackOverflowError lost) {
            // The command copes with missing events.
        }
    }

    private static void note(int kind, Object object, int site) {
        if (isOpen())
            send(kind, object, site);
    }

    /** Up to JDK 21, the first hash of an object that is locked already inflates its monitor. */
    public static void beforeEnter(Object monitor, int site) {
        if (isOpen())
            System.identityHashCode(monitor);
    }

    public static void afterEnter(Object monitor, int site) {
        note(ENTER, monitor, site);
    }

    public static void beforeExit(Object monitor, int site) {
        note(EXIT, monitor, site);
    }

    /** A pool's worker holds itself around every task, which says nothing about the program. */
    public static void setOwner(Object sync, Object owner, int site) {
        if (isOpen() && sync.getClass() != poolWorker)
            send(owner != null ? OWN : DISOWN, sync, 0);
    }

    public static void readLocked(Object lock, int site) {
        note(SHARE, lock, 0);
    }

    public static boolean readTried(boolean isLocked, Object lock, int site) {
        if (isLocked)
            readLocked(lock, site);
        return isLocked;
    }

    public static void readUnlocks(Object lock, Object unused, int site) {
        note(UNSHARE, lock, 0);
    }

    public static void awaits(Object self, Object node, int site) {
        note(AWAIT, null, 0);
    }

    public static void signals(Object condition, Object unused, int site) {
        note(NOTIFY, condition, 0);
    }

    public static void signalsAll(Object condition, Object unused, int site) {
        note(NOTIFY_ALL, condition, 0);
    }

    public static void parks(Object unused, Object blocker, int site) {
        note(PARK, blocker, 0);
    }

    public static void parksTimed(Object unused, Object blocker, int site) {
        note(TIMED_PARK, blocker, 0);
    }

    public static void parked(Object blocker, int site) {
        note(RETURN, null, 0);
    }

    public static void unparks(Object unused, Object thread, int site) {
        if (thread != null)
            note(UNPARK, thread, 0);
    }

    public static void waited(int site) {
        note(RETURN, null, 0);
    }

    public static void notifyOne(Object monitor, int site) {
        monitor.notify();
        note(NOTIFY, monitor, site);
    }

    public static void notifyEach(Object monitor, int site) {
        monitor.notifyAll();
        note(NOTIFY_ALL, monitor, site);
    }
}
