package java.lang;

import static java.lang.SyncPointRecorder.unsafe;

import java.io.FilterOutputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.UnsupportedEncodingException;
import java.lang.annotation.Native;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;

/**
 * The hooks for code that a replay runs outside its schedule; see agent/offstage.h. Rewritten code reaches
 * them through SyncPointRecorder, which inherits them.
 */
public abstract class SyncPointOffstage {
    /** A bit of a thread's depth of muting. */
    @Native static final int OFFSTAGE = 1 << 29;

    /** The JVM's own System.out and System.err, and what takes the place of each. */
    private static PrintStream out;
    private static PrintStream err;
    private static PrintStream otherOut;
    private static PrintStream otherErr;

    SyncPointOffstage() {}

    static void noteStreams() {
        out = System.out;
        err = System.err;
    }

    static boolean isOffstage() {
        long t = SyncPointRecorder.state();
        return t != 0 && (unsafe.getInt(t + SyncPointRecorder.MUTED) & OFFSTAGE) != 0;
    }

    public static native void beginLogLine(int site);

    public static native void endLogLine();

    /** Another thread's turn may have ended in the middle of printing, with the stream locked. */
    public static Object printStream(Object stream) {
        if ((stream != out && stream != err) || !isOffstage()) {
            return stream;
        }
        if (otherOut == null) {
            otherErr = sameFileAs(err);
            otherOut = sameFileAs(out);
        }
        return stream == out ? otherOut : otherErr;
    }

    private static PrintStream sameFileAs(PrintStream stream) {
        Object file = stream;
        while (file instanceof FilterOutputStream) {
            file = field(file, FilterOutputStream.class, "out");
        }
        OutputStreamWriter encoder = (OutputStreamWriter) field(stream, PrintStream.class, "charOut");
        try {
            return file == null ? stream : new PrintStream((OutputStream) file, true, encoder.getEncoding());
        } catch (UnsupportedEncodingException impossible) {
            return stream;
        }
    }

    /** The thread has failed to get a lock, and is about to leave a trace in its queue. */
    public static Object beforeQueueing(Object lock) {
        boolean isOwnable = lock instanceof AbstractOwnableSynchronizer;
        while (isOffstage()
                && awaitOwner(isOwnable
                                ? field(lock, AbstractOwnableSynchronizer.class, "exclusiveOwnerThread")
                                : null)) {
            continue;
        }
        return lock;
    }

    /** The recorded run may have started the same framework later, and its hook must then be there. */
    public static void addShutdownHook(Object runtime, Thread hook) {
        if (!isOffstage() || hook == null || isRecordedThread(hook.getName())) {
            ((Runtime) runtime).addShutdownHook(hook);
        }
    }

    private static Object field(Object o, Class<?> owner, String name) {
        return unsafe.getReferenceVolatile(o, unsafe.objectFieldOffset(owner, name));
    }

    /** Returns true if other threads have run, so that the lock may be free. */
    private static native boolean awaitOwner(Object owner);

    private static native boolean isRecordedThread(String name);

    static native void beforeOffstageEnter(Object monitor);

    static native int offstageHash(Object o);
}
