package java.lang;

import static java.lang.SyncPointRecorder.active;
import static java.lang.SyncPointRecorder.mute;
import static java.lang.SyncPointRecorder.unmute;
import static java.lang.SyncPointRecorder.unsafe;
import static java.lang.SyncPointRecorder.usually;
import static java.lang.SyncPointRecorder.value;

import java.lang.annotation.Native;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import jdk.internal.ref.CleanerFactory;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * The hooks through which a program learns what the collector has done; see agent/references.h. Rewritten
 * code reaches them through SyncPointRecorder, which inherits them.
 */
public abstract class SyncPointReferences extends SyncPointAdders {
    /**
     * A reference's tag is its name, and in these bits how often its referent was read: so far in a
     * recording, and still to come in a replay. Counting stops once they are all set, so that threads
     * which share a reference do not go on writing to it. An unfollowed reference's tag is 0.
     */
    @Native static final long READS = 15;
    /** The tag of a reference that only makes ReferenceQueue.remove return. */
    private static final long DECOY = READS;
    /** What ReferenceQueue.remove gives in place of a name if it throws. */
    private static final long INTERRUPTED = -1;

    /** 0 unless references are followed. */
    @Stable private static long tagOffset;
    @Stable private static long queueOffset;
    @Stable private static long followedOffset;
    @Stable private static long lastNameOffset;
    /** 0 unless this is a replay. */
    @Stable private static long weakHoldOffset;
    private static long softHoldOffset;
    private static long nextOffset;
    private static long discoveredOffset;
    /** What the JDK gives a reference that has no queue. */
    private static Object noQueue;

    SyncPointReferences() {}

    private static void follow(boolean isReplay) {
        queueOffset = unsafe.objectFieldOffset(Reference.class, "queue");
        nextOffset = unsafe.objectFieldOffset(Reference.class, "next");
        discoveredOffset = unsafe.objectFieldOffset(Reference.class, "discovered");
        followedOffset = unsafe.objectFieldOffset(ReferenceQueue.class, "reweaveIsFollowed");
        lastNameOffset = unsafe.objectFieldOffset(Thread.class, "reweaveLastName");
        if (isReplay) {
            weakHoldOffset = unsafe.objectFieldOffset(WeakReference.class, "reweaveHeld");
            softHoldOffset = unsafe.objectFieldOffset(SoftReference.class, "reweaveHeld");
        }
        noQueue = unsafe.getReference(new WeakReference<>(null), queueOffset);
        tagOffset = unsafe.objectFieldOffset(Reference.class, "reweaveTag");
    }

    @ForceInline
    private static boolean isReplay() {
        return weakHoldOffset != 0;
    }

    @ForceInline
    private static long tag(Object reference) {
        return tagOffset == 0 ? 0 : unsafe.getLong(reference, tagOffset);
    }

    /** The current thread's state, or 0 if what it gets from this queue is no event. */
    @ForceInline
    private static long reader(Object queue) {
        return tagOffset != 0 && unsafe.getBoolean(queue, followedOffset) ? active() : 0;
    }

    // Making them. The referent is an argument, so it cannot be collected before its reference has a name.

    public static void madeQueue(Object queue, Object unused, int site) {
        if (tagOffset != 0 && active() != 0) {
            unsafe.putBoolean(queue, followedOffset, true);
        }
    }

    public static void madeReference(Object reference, Object referent, int site) {
        Object queue = tagOffset == 0 ? null : unsafe.getReference(reference, queueOffset);
        if (queue != null && (queue == noQueue || unsafe.getBoolean(queue, followedOffset))) {
            name(reference, referent, site);
        }
    }

    public static void madeFinalizer(Object finalizer, Object referent, int site) {
        if (referent.getClass().getClassLoader0() != null && name(finalizer, referent, site) && isReplay()) {
            // The collector takes this for one that it has dealt with, and so leaves its referent alone.
            unsafe.putReference(finalizer, nextOffset, finalizer);
        }
    }

    public static Object madeCleanable(Object cleanable, Object cleaner, Object referent, int site) {
        if (active() != 0 && cleaner != CleanerFactory.cleaner()) {
            name(cleanable, referent, site);
        }
        return cleanable;
    }

    @DontInline
    private static boolean name(Object reference, Object referent, int site) {
        long t = tagOffset == 0 ? 0 : active();
        if (t == 0) {
            return false;
        }
        // This puts any turn that names the reference after the one that makes it.
        usually(t, 1, 1, site);
        Thread thread = Thread.currentThread();
        long last = unsafe.getLong(thread, lastNameOffset);
        long name = (last != 0 ? last : firstName(t)) + READS + 1;
        unsafe.putLong(thread, lastNameOffset, name);
        long reads = isReplay() ? expect(reference, name) : 0;
        unsafe.putLong(reference, tagOffset, name | reads);
        if (isReplay()) {
            unsafe.putReference(reference, queueOffset, noQueue);
            hold(reference, reads == 0 ? null : referent);
        }
        Reference.reachabilityFence(referent);
        return true;
    }

    private static void hold(Object reference, Object referent) {
        if (reference instanceof WeakReference || reference instanceof SoftReference) {
            unsafe.putReference(reference, holdOffset(reference), referent);
        }
    }

    private static long holdOffset(Object reference) {
        return reference instanceof WeakReference ? weakHoldOffset : softHoldOffset;
    }

    // Looking at them.

    @ForceInline
    public static Object referent(Object referent, Object reference, int site) {
        return tag(reference) == 0 ? referent : followedReferent(referent, reference, site);
    }

    @DontInline
    private static Object followedReferent(Object referent, Object reference, int site) {
        long t = active();
        if (t == 0) {
            return referent;
        }
        if (usually(t, referent != null ? 1 : 0, 1, site) == 0) {
            return null;
        }
        long tag = tag(reference);
        if (!isReplay()) {
            while ((tag & READS) != READS && !unsafe.compareAndSetLong(reference, tagOffset, tag, tag + 1)) {
                tag = unsafe.getLongVolatile(reference, tagOffset);
            }
            return referent;
        }
        // Another thread's clear() is no event, and so may have come too early.
        Object held = unsafe.getReference(reference, holdOffset(reference));
        if (held != null && (tag & READS) != READS) {
            unsafe.putLong(reference, tagOffset, tag - 1);
            hold(reference, (tag & READS) == 1 ? null : held);
        }
        return held != null ? held : referent;
    }

    /** An object that the caller has in hand has not been collected, so only null needs an event. */
    @ForceInline
    public static boolean refersTo(boolean actual, Object reference, Object object, int site) {
        long t = object != null || tag(reference) == 0 ? 0 : active();
        return t == 0 ? actual : usually(t, actual ? 0 : 1, 1, site) == 0;
    }

    /** Whether the reference is in its queue, has been put there, or is this caller's to clean. */
    public static boolean referenceFlag(boolean actual, Object reference, int site) {
        return tag(reference) == 0 ? actual : value(actual ? 1 : 0, site) != 0;
    }

    // Queues.

    @ForceInline
    public static Object dequeued(Object reference, Object queue, int site) {
        long t = reader(queue);
        return t == 0 ? reference : followedDequeued(t, reference, site);
    }

    @DontInline
    private static Object followedDequeued(long t, Object reference, int site) {
        if (reference != null && tag(reference) == 0) {
            return reference;
        }
        long name = usually(t, reference == null ? 0 : tag(reference) & ~READS, 0, site);
        return !isReplay() ? reference : name == 0 ? null : name == INTERRUPTED ? interruption() : take(name);
    }

    /** A replay must not wait in the real queue, which stays empty. */
    public static void removing(Object queue, Object unused, int site) {
        if (isReplay() && reader(queue) != 0) {
            @SuppressWarnings("unchecked")
            Reference<?> decoy = new PhantomReference<>(null, (ReferenceQueue<Object>) queue);
            unsafe.putLong(decoy, tagOffset, DECOY);
            mute();
            decoy.enqueue();
            unmute();
        }
    }

    public static void removeFailed(Object exception, Object queue, int site) {
        long t = reader(queue);
        if (t != 0 && exception instanceof InterruptedException) {
            usually(t, INTERRUPTED, 0, site);
        }
    }

    private static Object interruption() {
        mute();
        Thread.interrupted();
        Throwable exception = new InterruptedException();
        unmute();
        unsafe.throwException(exception);
        return null;
    }

    // The chores of the JVM's own threads, which only a recording lets them do.

    /** Takes the list of references that the collector has just dealt with. */
    public static Object collected(Object first, int site) {
        for (Object each = tagOffset == 0 || isReplay() ? null : first; each != null;
                each = unsafe.getReference(each, discoveredOffset)) {
            if (each instanceof WeakReference || each instanceof SoftReference) {
                choreBegins(each, null, site);
                choreEnds(each, null, site);
            }
        }
        return first;
    }

    public static void choreBegins(Object reference, Object unused, int site) {
        if (tag(reference) != 0 && !isReplay()) {
            beginChore(tag(reference));
        }
    }

    public static void choreEnds(Object reference, Object unused, int site) {
        if (tag(reference) != 0 && !isReplay()) {
            endChore(tag(reference));
        }
    }

    public static void choreFails(Object exception, Object reference, int site) {
        choreEnds(reference, null, site);
    }

    /** System.runFinalization has joined a thread of its own, whose work its caller may now look at. */
    public static void finalized(Object runtime, int site) {
        if (tagOffset != 0) {
            value(1, site);
        }
    }

    private static native long firstName(long t);

    /** Returns how often the referent will be read, or READS if that is unknown. */
    private static native long expect(Object reference, long name);

    private static native Object take(long name);

    private static native void beginChore(long tag);

    private static native void endChore(long tag);
}
