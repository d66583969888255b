package java.lang;

import static java.lang.SyncPointRecorder.HELD_STRIPE;
import static java.lang.SyncPointRecorder.HELD_WORD;
import static java.lang.SyncPointRecorder.IS_READ;
import static java.lang.SyncPointRecorder.LIMIT;
import static java.lang.SyncPointRecorder.PROGRESS;
import static java.lang.SyncPointRecorder.READER_BIT;
import static java.lang.SyncPointRecorder.SITE_FLAGS;
import static java.lang.SyncPointRecorder.SITE_STEP;
import static java.lang.SyncPointRecorder.unsafe;

import java.lang.annotation.Native;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * The recorder's common case: an event that fits into its thread's current turn, and so is only
 * counted. recorder/order.h explains the protocol and owns the memory.
 */
final class SyncPointStripes {
    /** The layout of a {@code struct order}. */
    @Native static final int FLOOR = 0;
    @Native static final int SLOTS = 256;
    @Native static final int SLOT_SIZE = 64;
    @Native static final int MEMORY = 2048;
    @Native static final int MEMORY_BITS = 12;
    @Native static final int MONITORS = MEMORY + (Long.BYTES << SyncPointKeys.GROUP_BITS + MEMORY_BITS);
    @Native static final int MONITOR_BITS = 10;

    /** The layout of a stripe word. */
    @Native static final long LOCK = 1;
    @Native static final long BELOW_TICKET = (1L << 25) - 1;
    private static final long READERS = BELOW_TICKET & ~LOCK;

    /** Nearly all waits for a stripe end within this many tries; after that its holder has lost its core. */
    private static final int SPINS = 128;

    @Stable private static long order;

    private SyncPointStripes() {}

    static void start(long address) {
        order = address;
    }

    @ForceInline
    private static long index(int key, int within, int bits) {
        int group = key >>> SyncPointKeys.HASH_BITS - SyncPointKeys.GROUP_BITS;
        return (long) (group << bits | key + within & (1 << bits) - 1) * Long.BYTES;
    }

    @ForceInline
    private static long memoryStripe(long t, Object o, long offset) {
        int key = o == null ? 0 : SyncPointKeys.key(t, o);
        return order + MEMORY + index(key, (int) (offset >>> 2), MEMORY_BITS);
    }

    @ForceInline
    private static long monitorStripe(long t, Object o) {
        return order + MONITORS + index(SyncPointKeys.key(t, o), 0, MONITOR_BITS);
    }

    @ForceInline
    private static long load(long address) {
        return unsafe.getLongVolatile(null, address);
    }

    /** A hook does this last, so that one whose stack overflows has had no event. */
    @ForceInline
    private static void count(long t, long entry) {
        unsafe.putLong(t + PROGRESS, unsafe.getLong(t + PROGRESS) + unsafe.getLong(entry + SITE_STEP));
    }

    /** Whether an event that conflicts with none fits into the thread's turn. */
    @ForceInline
    static boolean isInTurn(long t) {
        return load(order + FLOOR) <= unsafe.getLong(t + LIMIT);
    }

    // Monitors.

    @ForceInline
    static void acquired(long t, Object o, long entry, int site) {
        long latest = Math.max(load(monitorStripe(t, o)), load(order + FLOOR));
        if (latest <= unsafe.getLong(t + LIMIT) || SyncPointRecorder.beginTurn(t, site)) {
            count(t, entry);
        }
    }

    @ForceInline
    static void releasing(long t, Object o, long entry, int site) {
        if (load(order + FLOOR) > unsafe.getLong(t + LIMIT) && !SyncPointRecorder.beginTurn(t, site)) {
            return;
        }
        long stripe = monitorStripe(t, o);
        long turn = unsafe.getLong(t + LIMIT);
        for (long word = load(stripe); word < turn;) {
            word = unsafe.compareAndSetLong(null, stripe, word, turn) ? turn : load(stripe);
        }
        count(t, entry);
    }

    // Accesses under the stripe's lock.

    @ForceInline
    static void lock(long t, Object o, long offset, long entry, int site) {
        // An exception between the last lock and its unlock would have left that stripe held.
        unlock(t);
        long stripe = memoryStripe(t, o, offset);
        // A load first would fetch the line twice from another core. The holder has the word that counts.
        long word = unsafe.getAndSetLong(null, stripe, LOCK);
        if (word == LOCK) {
            word = lockContended(t, stripe);
            if (word == LOCK) {
                return;
            }
        }
        unsafe.putLong(t + HELD_WORD, word);
        unsafe.putLong(t + HELD_STRIPE, stripe);

        boolean reads = (unsafe.getByte(entry + SITE_FLAGS) & IS_READ) != 0;
        long turn = unsafe.getLong(t + LIMIT);
        if (word > turn || load(order + FLOOR) > turn || !reads && readByLaterTurn(word, turn)) {
            if (!SyncPointRecorder.beginTurn(t, site)) {
                return;
            }
            turn = unsafe.getLong(t + LIMIT);
        }
        unsafe.putLong(t + HELD_WORD, (reads ? word : turn & ~BELOW_TICKET) | unsafe.getLong(t + READER_BIT));
        count(t, entry);
    }

    /** Returns the stripe's word as it was before the lock, or LOCK if the recording has stopped. */
    @DontInline
    private static long lockContended(long t, long stripe) {
        for (int tries = 0; pause(t, tries); tries++) {
            long word = load(stripe);
            if (word != LOCK && unsafe.compareAndSetLong(null, stripe, word, LOCK)) {
                return word;
            }
        }
        return LOCK;
    }

    private static boolean pause(long t, int tries) {
        Thread.onSpinWait();
        return tries < SPINS || SyncPointRecorder.nap(t, tries - SPINS);
    }

    @ForceInline
    private static boolean readByLaterTurn(long word, long turn) {
        for (long readers = (word & READERS) >>> 1; readers != 0; readers &= readers - 1) {
            if (load(order + SLOTS + (long) Long.numberOfTrailingZeros(readers) * SLOT_SIZE) > turn) {
                return true;
            }
        }
        return false;
    }

    @ForceInline
    static void unlock(long t) {
        long stripe = unsafe.getLong(t + HELD_STRIPE);
        if (stripe != 0) {
            unsafe.putLong(t + HELD_STRIPE, 0);
            unsafe.putLongRelease(null, stripe, unsafe.getLong(t + HELD_WORD));
        }
    }

    // Loads that take no lock.

    /** The aligned word that holds a primitive, shifted so that the primitive is at its low end. */
    @ForceInline
    static long bits(Unsafe u, Object o, long offset) {
        return u.getLongVolatile(o, offset & -Long.BYTES) >>> offset * Byte.SIZE;
    }

    @ForceInline
    static long loadBits(long t, Object o, long offset, long entry, int site) {
        long stripe = memoryStripe(t, o, offset);
        long word = load(stripe);
        long bits = bits(unsafe, o, offset);
        return counted(t, stripe, word, entry) ? bits : reloadBits(t, o, offset, stripe, entry, site);
    }

    @DontInline
    private static long reloadBits(long t, Object o, long offset, long stripe, long entry, int site) {
        while (true) {
            long word = admitReader(t, stripe, site);
            long bits = bits(unsafe, o, offset);
            if (word == LOCK || counted(t, stripe, word, entry)) {
                return bits;
            }
        }
    }

    @ForceInline
    static Object loadReference(long t, Object o, long offset, long entry, int site) {
        long stripe = memoryStripe(t, o, offset);
        long word = load(stripe);
        Object value = unsafe.getReferenceVolatile(o, offset);
        return counted(t, stripe, word, entry) ? value : reloadReference(t, o, offset, stripe, entry, site);
    }

    @DontInline
    private static Object reloadReference(long t, Object o, long offset, long stripe, long entry, int site) {
        while (true) {
            long word = admitReader(t, stripe, site);
            Object value = unsafe.getReferenceVolatile(o, offset);
            if (word == LOCK || counted(t, stripe, word, entry)) {
                return value;
            }
        }
    }

    /** Counts a load if it fits the current turn. {@code word} is the stripe as it was before the load. */
    @ForceInline
    private static boolean counted(long t, long stripe, long word, long entry) {
        long turn = unsafe.getLong(t + LIMIT);
        long bit = unsafe.getLong(t + READER_BIT);
        // One branch, whose two sides both run, so that the JIT leaves no trap here to recompile for.
        long misfit = (word & bit ^ bit) | (load(stripe) ^ word)
                | (turn - word | turn - load(order + FLOOR)) >>> 63;
        if (misfit != 0) {
            return false;
        }
        count(t, entry);
        return true;
    }

    /** Returns a word of the stripe that lets this thread read, or LOCK if the recording has stopped. */
    private static long admitReader(long t, long stripe, int site) {
        unlock(t);
        long bit = unsafe.getLong(t + READER_BIT);
        for (int tries = 0;; tries++) {
            long word = load(stripe);
            if (word == LOCK) {
                if (!pause(t, tries)) {
                    return LOCK;
                }
            } else if (Math.max(word, load(order + FLOOR)) > unsafe.getLong(t + LIMIT)) {
                if (!SyncPointRecorder.beginTurn(t, site)) {
                    return LOCK;
                }
            } else if ((word & bit) != 0 || unsafe.compareAndSetLong(null, stripe, word, word | bit)) {
                return word | bit;
            }
        }
    }
}
