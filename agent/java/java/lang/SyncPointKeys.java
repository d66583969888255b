package java.lang;

import static java.lang.SyncPointRecorder.HASH_SEED;
import static java.lang.SyncPointRecorder.STACK_HIGH;
import static java.lang.SyncPointRecorder.STACK_LOW;
import static java.lang.SyncPointRecorder.unsafe;

import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * Names objects by their identity hashes, read straight from HotSpot's object headers.
 *
 * <p>The JVM takes about 30 ns to give an object its first hash, or to find that of a locked one. This
 * class does both in a few. The hashes that it gives carry the giving thread's group in their top bits,
 * so that objects which never leave their thread do not share stripes with other threads' objects.
 * start() checks the layout, and where it is not the known one every hash comes from the JVM.
 */
final class SyncPointKeys {
    static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;
    static final int HASH_BITS = 31;
    static final int GROUP_BITS = 4;

    private static final int HASH_MASK = Integer.MAX_VALUE;
    private static final int OWN_MASK = HASH_MASK >>> GROUP_BITS;
    private static final long TAG_MASK = 7;
    private static final long UNLOCKED = 1;
    private static final long LOCKED = 0;

    /** Where the hash is in the header, or 0 if that is unknown. */
    @Stable private static int hashShift;
    /** A locked object's header either keeps its hash, or points to a copy on its owner's stack. */
    @Stable private static int locking;
    private static final int IN_PLACE = 1;
    private static final int DISPLACED = 2;

    @Stable static long elementBase;
    @Stable static int elementScale;

    private SyncPointKeys() {}

    static void start(long firstElement) {
        elementBase = firstElement;
        elementScale = unsafe.arrayIndexScale(Object[].class);

        Object probe = new Object();
        int hash = SyncPointRecorder.jvmHash(probe);
        int shift = Integer.SIZE;
        while (shift > 0 && hashAt(header(probe), shift) != hash) {
            shift--;
        }
        if (shift == 0) {
            return;
        }
        synchronized (probe) {
            long header = header(probe);
            if ((header & TAG_MASK) == LOCKED) {
                locking = hashAt(header, shift) == hash ? IN_PLACE : DISPLACED;
            }
        }
        hashShift = shift;
    }

    @ForceInline
    private static long header(Object o) {
        return unsafe.getLongOpaque(o, 0);
    }

    @ForceInline
    private static int hashAt(long header, int shift) {
        return (int) (header >>> shift) & HASH_MASK;
    }

    /** The object's hash, or 0 if it has none or it cannot be seen at a glance. */
    @ForceInline
    static int peek(Object o) {
        long header = header(o);
        long tag = header & TAG_MASK;
        boolean visible = locking == IN_PLACE ? tag <= UNLOCKED : tag == UNLOCKED;
        return visible && hashShift != 0 ? hashAt(header, hashShift) : 0;
    }

    /** The object's hash, which it is given if it has none. */
    @ForceInline
    static int key(long t, Object o) {
        int hash = peek(o);
        return hash != 0 ? hash : findOrGive(t, o);
    }

    /** Gives the object a hash before it is locked, since doing so afterwards inflates its monitor. */
    @ForceInline
    static void prepare(long t, Object o) {
        if ((header(o) & TAG_MASK) == UNLOCKED) {
            key(t, o);
        }
    }

    @DontInline
    private static int findOrGive(long t, Object o) {
        long header = header(o);
        long tag = header & TAG_MASK;
        if (tag == UNLOCKED && hashShift != 0 && hashAt(header, hashShift) == 0) {
            int seed = unsafe.getInt(t + HASH_SEED);
            int next = (seed & ~OWN_MASK) | (seed + 1 & OWN_MASK);
            unsafe.putInt(t + HASH_SEED, next);
            int hash = (seed & ~OWN_MASK) | scramble(next);
            if (hash != 0 && unsafe.compareAndSetLong(o, 0, header, header | (long) hash << hashShift)) {
                return hash;
            }
        } else if (tag == LOCKED && locking == DISPLACED && header >= unsafe.getLong(t + STACK_LOW)
                && header < unsafe.getLong(t + STACK_HIGH)) {
            int hash = hashAt(unsafe.getLong(header), hashShift);
            if (hash != 0) {
                return hash;
            }
        }
        return SyncPointRecorder.jvmHash(o);
    }

    /** Programs see these hashes, so consecutive ones must look unrelated. */
    @ForceInline
    private static int scramble(int count) {
        long mixed = count * GOLDEN_RATIO;
        return (int) ((mixed ^ mixed >>> Integer.SIZE) * GOLDEN_RATIO >>> Integer.SIZE) & OWN_MASK;
    }
}
