package java.lang;

import java.lang.annotation.Native;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedList;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import jdk.internal.misc.Unsafe;
import jdk.internal.misc.VM;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * The bridge: every rewritten point calls one of these methods, and they call the agent through JNI
 * when an event needs more than counting. docs/rewriter.md says which point calls what.
 *
 * <p>The agent defines this class before System is initialised. So it has no static initialiser, and
 * does nothing that could reach a point or link a call site. In the names below, {@code t} is the
 * address of a {@code struct thread_state}.
 *
 * <p>No part of a busy hook is inlined into its caller. C1's code would count each call in the hook's own
 * profile, which all threads share, and C2 would have more to compile.
 */
@SuppressWarnings("exports")
public final class SyncPointRecorder extends SyncPointVirtual {
    @Native static final int PROGRESS = 0;
    @Native static final int LIMIT = 8;
    @Native static final int MUTED = 16;
    @Native static final int HASH_SEED = 20;
    @Native static final int READER_BIT = 24;
    @Native static final int HELD_STRIPE = 32;
    @Native static final int HELD_WORD = 40;
    @Native static final int STACK_LOW = 48;
    @Native static final int STACK_HIGH = 56;
    @Native static final int GUARD_LIMIT = 64;
    @Native static final int SAVED_RANDOM = 72;
    @Native static final long EVENT_MASK = (1L << 40) - 1;

    /** The layout of a {@code struct site_entry}. */
    @Native static final int SITE_SIZE = 16;
    @Native static final int SITE_STEP = 0;
    @Native static final int SITE_OFFSET = 8;
    @Native static final int SITE_BASE = 12;
    @Native static final int SITE_FLAGS = 15;
    @Native static final int BASE_MASK = 0xffffff;
    @Native static final int IS_READ = 1;
    @Native static final int IS_PLAIN = 2;
    @Native static final int IS_RACING = 4;

    /** The layout of a {@code struct serial_flags}. */
    @Native static final int EPOCH = 0;
    @Native static final int WATCHES_ALL = 4;
    @Native static final int WANTS_CONTENTS = 5;
    @Native static final int IS_EXPLORED = 6;
    @Native static final int PLAIN_BUDGET = 8;
    @Native static final int HASH_SERIES = 12;

    /** Stands for all of a collection. It lies within the header, so it is no field's offset. */
    private static final int WHOLE_COLLECTION = 4;
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final int PROCESS_IDS = 1 << 15;

    @Stable static Unsafe unsafe;
    @Stable private static long stateOffset;
    @Stable private static long sites;
    @Stable private static long serialFlags;
    /** A boolean could not be a constant while false. */
    @Stable private static int mode;
    private static final int RECORDING = 1;
    private static final int SERIAL = 2;

    /** The agent sets this as soon as it has defined the class. */
    private static long seed;

    /** The classes that hold the static fields of resolved sites. Index 0 stands for an instance field. */
    private static volatile WeakReference<?>[] bases;
    private static int baseCount;

    private SyncPointRecorder() {}

    /** Called once the JVM has started. {@code order} is the recorder's shared memory, or 0 if serial. */
    private static void start(long siteEntries, long flags, long order, long firstElement) {
        unsafe = Unsafe.getUnsafe();
        sites = siteEntries;
        serialFlags = flags;
        mode = order == 0 ? SERIAL : RECORDING;
        bases = new WeakReference<?>[ 64 ];
        baseCount = 1;
        SyncPointKeys.start(firstElement);
        SyncPointStripes.start(order);
        noteStreams();
        stateOffset = unsafe.objectFieldOffset(Thread.class, "reweaveState");
    }

    /** The current thread's state, or 0 if it is not controlled. */
    @ForceInline
    static long state() {
        return stateOffset == 0 ? 0 : unsafe.getLong(Thread.currentThread(), stateOffset);
    }

    /** The current thread's state, or 0 if its points are not events. */
    @ForceInline
    static long active() {
        long t = state();
        return t != 0 && unsafe.getInt(t + MUTED) == 0 ? t : 0;
    }

    @DontInline
    public static void mute() {
        long t = state();
        if (t == 0) {
            return;
        }
        int depth = unsafe.getInt(t + MUTED);
        unsafe.putInt(t + MUTED, depth + 1);
        if (depth == 0) {
            Thread thread = Thread.currentThread();
            unsafe.putLong(t + SAVED_RANDOM, thread.threadLocalRandomSeed);
            unsafe.putInt(t + SAVED_RANDOM + 8, thread.threadLocalRandomProbe);
            unsafe.putInt(t + SAVED_RANDOM + 12, thread.threadLocalRandomSecondarySeed);
        }
    }

    @DontInline
    public static void unmute() {
        long t = state();
        if (t == 0) {
            return;
        }
        int depth = unsafe.getInt(t + MUTED) - 1;
        unsafe.putInt(t + MUTED, depth);
        if (depth == 0) {
            Thread thread = Thread.currentThread();
            thread.threadLocalRandomSeed = unsafe.getLong(t + SAVED_RANDOM);
            thread.threadLocalRandomProbe = unsafe.getInt(t + SAVED_RANDOM + 8);
            thread.threadLocalRandomSecondarySeed = unsafe.getInt(t + SAVED_RANDOM + 12);
        }
    }

    // Sites.

    /** The address of the site's entry, filled in on first use. {@code o} is the object accessed. */
    @ForceInline
    private static long entry(Object o, int site) {
        long entry = sites + (long) site * SITE_SIZE;
        if (unsafe.getLongAcquire(null, entry + SITE_STEP) == 0) {
            resolveSite(o, site);
        }
        return entry;
    }

    /** The object that holds the site's field: {@code o}, or a class if the field is static. */
    @ForceInline
    private static Object holder(Object o, long entry) {
        return o != null ? o : staticBase(entry);
    }

    private static Object staticBase(long entry) {
        int index = unsafe.getInt(entry + SITE_BASE) & BASE_MASK;
        return index == 0 ? null : bases[index].get();
    }

    private static synchronized int addBase(Class<?> base) {
        WeakReference<?>[] table = bases;
        if (baseCount == table.length) {
            table = new WeakReference<?>[ 2 * baseCount ];
            System.arraycopy(bases, 0, table, 0, baseCount);
        }
        table[baseCount] = new WeakReference<>(base);
        bases = table;
        return baseCount++;
    }

    private static long fieldOffset(Class<?> owner, String name) {
        return unsafe.objectFieldOffset(owner, name);
    }

    private static long fieldOffset(Field field, boolean isStatic) {
        return isStatic ? unsafe.staticFieldOffset(field) : unsafe.objectFieldOffset(field);
    }

    @ForceInline
    private static void serial(long t, Object o, long offset, long entry, int site) {
        long progress = unsafe.getLong(t + PROGRESS);
        if ((progress & EVENT_MASK) < unsafe.getLong(t + LIMIT)) {
            unsafe.putLong(t + PROGRESS, progress + unsafe.getLong(entry + SITE_STEP));
        } else {
            serialEvent(t, o, o == null ? 0 : knownHash(o), offset, content(o, offset), site);
        }
    }

    /** The object's hash, or 0. A search may then have to give it one, and goes by its class for that. */
    private static int knownHash(Object o) {
        int hash = SyncPointKeys.peek(o);
        if (hash == 0 && unsafe.getByte(serialFlags + IS_EXPLORED) != 0 && !o.getClass().isHidden()) {
            unsafe.putInt(serialFlags + HASH_SERIES, nameHash(o.getClass()));
        }
        return hash;
    }

    /** What a location holds, if the scheduler is looking for a livelock. A monitor's offset is 0. */
    @ForceInline
    private static long content(Object o, long offset) {
        return unsafe.getByte(serialFlags + WANTS_CONTENTS) != 0 && offset > 0
                ? SyncPointStripes.bits(unsafe, o, offset)
                : 0;
    }

    // Monitors.

    @DontInline
    public static void beforeEnter(Object o, int site) {
        long t = active();
        if (t == 0 || o == null) {
            if (mode == SERIAL && o != null && isOffstage()) {
                beforeOffstageEnter(o);
            }
            return;
        }
        if (mode == SERIAL) {
            if (mayAct(t)) {
                stepAside();
            }
            serial(t, o, 0, entry(o, site), site);
        } else {
            // A call on a collection may have led here, and must not block with its stripe held.
            SyncPointStripes.unlock(t);
            SyncPointKeys.prepare(t, o);
        }
    }

    @DontInline
    public static void afterEnter(Object o, int site) {
        long t = active();
        if (t != 0) {
            SyncPointStripes.acquired(t, o, entry(o, site), site);
        }
    }

    @DontInline
    public static void beforeExit(Object o, int site) {
        long t = active();
        if (t == 0 || o == null) {
            return;
        }
        if (mode == SERIAL) {
            serial(t, o, 0, entry(o, site), site);
        } else {
            SyncPointStripes.releasing(t, o, entry(o, site), site);
        }
    }

    // Accesses that the rewritten code performs itself, between before() and after().

    @DontInline
    public static void before(Object o, int site) {
        long t = active();
        if (t == 0) {
            return;
        }
        long entry = entry(o, site);
        Object holder = holder(o, entry);
        if (holder != null && (unsafe.getByte(entry + SITE_FLAGS) & IS_PLAIN) == 0) {
            access(t, holder, unsafe.getInt(entry + SITE_OFFSET), entry, site);
        }
    }

    @DontInline
    public static void beforeUnsafe(Object o, long offset, int site) {
        long t = active();
        if (t != 0) {
            access(t, o, offset, entry(o, site), site);
        }
    }

    @DontInline
    public static void beforeElement(Object array, int index, int site) {
        long t = active();
        if (t != 0 && array != null && index >= 0 && index < ((Object[]) array).length) {
            long offset = SyncPointKeys.elementBase + (long) index * SyncPointKeys.elementScale;
            access(t, array, offset, entry(array, site), site);
        }
    }

    /** A short call on {@code o}, which is one event if {@code o} does nothing to order its own calls. */
    @DontInline
    public static void beforeCollection(Object o, int site) {
        long t = active();
        if (t != 0 && isUnsynchronized(o)) {
            access(t, o, WHOLE_COLLECTION, entry(o, site), site);
        }
    }

    @ForceInline
    private static boolean isUnsynchronized(Object o) {
        return o instanceof HashMap || o instanceof ArrayList || o instanceof HashSet
                || o instanceof ArrayDeque || o instanceof IdentityHashMap || o instanceof LinkedList
                || o instanceof TreeMap || o instanceof TreeSet || o instanceof PriorityQueue;
    }

    @ForceInline
    private static void access(long t, Object o, long offset, long entry, int site) {
        if (mode == SERIAL) {
            serial(t, o, offset, entry, site);
        } else {
            SyncPointStripes.lock(t, o, offset, entry, site);
        }
    }

    @DontInline
    public static void after() {
        long t = state();
        if (t != 0) {
            SyncPointStripes.unlock(t);
        }
    }

    // Loads while recording, which the bridge repeats until no write has come between. For a field,
    // the rewritten code passes the value that it loaded, which stands if the load is not an event.

    @ForceInline
    private static long readBits(Object o, long loaded, int site) {
        long t = active();
        if (t == 0) {
            return loaded;
        }
        long entry = entry(o, site);
        int offset = unsafe.getInt(entry + SITE_OFFSET);
        return offset == 0 ? loaded : SyncPointStripes.loadBits(t, holder(o, entry), offset, entry, site);
    }

    @DontInline
    public static Object readReference(Object o, Object loaded, int site) {
        long t = active();
        if (t == 0) {
            return loaded;
        }
        long entry = entry(o, site);
        int offset = unsafe.getInt(entry + SITE_OFFSET);
        if (offset == 0) {
            return loaded;
        }
        Object holder = holder(o, entry);
        if (mode == RECORDING) {
            return SyncPointStripes.loadReference(t, holder, offset, entry, site);
        }
        serial(t, holder, offset, entry, site);
        return unsafe.getReferenceVolatile(holder, offset);
    }

    @DontInline
    public static boolean readBoolean(Object o, boolean loaded, int site) {
        return (byte) readBits(o, loaded ? 1 : 0, site) != 0;
    }

    @DontInline
    public static byte readByte(Object o, byte loaded, int site) {
        return (byte) readBits(o, loaded, site);
    }

    @DontInline
    public static char readChar(Object o, char loaded, int site) {
        return (char) readBits(o, loaded, site);
    }

    @DontInline
    public static short readShort(Object o, short loaded, int site) {
        return (short) readBits(o, loaded, site);
    }

    @DontInline
    public static int readInt(Object o, int loaded, int site) {
        return (int) readBits(o, loaded, site);
    }

    @DontInline
    public static long readLong(Object o, long loaded, int site) {
        return readBits(o, loaded, site);
    }

    @DontInline
    public static float readFloat(Object o, float loaded, int site) {
        return Float.intBitsToFloat((int) readBits(o, Float.floatToRawIntBits(loaded), site));
    }

    @DontInline
    public static double readDouble(Object o, double loaded, int site) {
        return Double.longBitsToDouble(readBits(o, Double.doubleToRawLongBits(loaded), site));
    }

    @ForceInline
    private static long getBits(Unsafe u, Object o, long offset, int size, int site) {
        long t = active();
        if ((offset & (size - 1)) != 0) {
            return getUnaligned(u, o, offset, size, site);
        }
        return t == 0 ? SyncPointStripes.bits(u, o, offset)
                      : SyncPointStripes.loadBits(t, o, offset, entry(o, site), site);
    }

    private static long getUnaligned(Unsafe u, Object o, long offset, int size, int site) {
        beforeUnsafe(o, offset, site);
        long bits = size == Long.BYTES  ? u.getLong(o, offset)
                : size == Integer.BYTES ? u.getInt(o, offset)
                                        : u.getShort(o, offset);
        after();
        return bits;
    }

    @DontInline
    public static Object getReference(Unsafe u, Object o, long offset, int site) {
        long t = active();
        return t == 0 ? u.getReferenceVolatile(o, offset)
                      : SyncPointStripes.loadReference(t, o, offset, entry(o, site), site);
    }

    @DontInline
    public static boolean getBoolean(Unsafe u, Object o, long offset, int site) {
        return (byte) getBits(u, o, offset, 1, site) != 0;
    }

    @DontInline
    public static byte getByte(Unsafe u, Object o, long offset, int site) {
        return (byte) getBits(u, o, offset, 1, site);
    }

    @DontInline
    public static char getChar(Unsafe u, Object o, long offset, int site) {
        return (char) getBits(u, o, offset, 2, site);
    }

    @DontInline
    public static short getShort(Unsafe u, Object o, long offset, int site) {
        return (short) getBits(u, o, offset, 2, site);
    }

    @DontInline
    public static int getInt(Unsafe u, Object o, long offset, int site) {
        return (int) getBits(u, o, offset, 4, site);
    }

    @DontInline
    public static long getLong(Unsafe u, Object o, long offset, int site) {
        return getBits(u, o, offset, 8, site);
    }

    @DontInline
    public static float getFloat(Unsafe u, Object o, long offset, int site) {
        return Float.intBitsToFloat((int) getBits(u, o, offset, 4, site));
    }

    @DontInline
    public static double getDouble(Unsafe u, Object o, long offset, int site) {
        return Double.longBitsToDouble(getBits(u, o, offset, 8, site));
    }

    // Sites that are events only where the scheduler wants one, or the schedule has one.

    @ForceInline
    private static boolean mayAct(long t) {
        return t != 0 && (unsafe.getLong(t + PROGRESS) & EVENT_MASK) >= unsafe.getLong(t + GUARD_LIMIT);
    }

    public static void watch(Object o, int site) {
        long t = active();
        if (mayAct(t)) {
            watched(t, o, 0, site);
        }
    }

    /** An element's offset is the complement of its index. */
    public static void watchElement(Object array, int index, int site) {
        long t = active();
        if (mayAct(t) && index >= 0) {
            watched(t, array, ~index, site);
        }
    }

    @DontInline
    private static void watched(long t, Object o, int element, int site) {
        long entry = entry(o, site);
        int budget = unsafe.getInt(serialFlags + PLAIN_BUDGET) - 1;
        unsafe.putInt(serialFlags + PLAIN_BUDGET, budget);
        int flags = unsafe.getByte(entry + SITE_FLAGS);
        if ((flags & IS_RACING) == 0 && unsafe.getByte(serialFlags + WATCHES_ALL) == 0 && budget > 0) {
            return;
        }
        Object holder = holder(o, entry);
        if (holder != null && (flags & IS_PLAIN) == 0) {
            long offset = element != 0 ? element : unsafe.getInt(entry + SITE_OFFSET);
            plainAccess(t, holder, knownHash(holder), offset, content(holder, offset), site);
        }
    }

    /** The scheduler stamps the site's entry once its class is initialised in this schedule. */
    public static void useClass(int site) {
        long t = active();
        if (mayAct(t)) {
            if (unsafe.getInt(sites + (long) site * SITE_SIZE + SITE_OFFSET)
                    != unsafe.getInt(serialFlags + EPOCH)) {
                stepAside();
                guardClass(t, site);
            }
        } else if (t == 0 && mode == SERIAL && state() == 0) {
            escaped(site);
        }
    }

    /** At the entry of a method of the JDK that may initialise one of the program's classes. */
    public static void mayInitialise(Object self, Object argument, int site) {
        long t = active();
        if (mode == SERIAL && mayAct(t)) {
            guardClass(t, site);
        }
    }

    /** At the entry of Class.forName, whose class a search treats as it does any that is used. */
    public static void forName(String name, int site) {
        long t = active();
        if (mode == SERIAL && mayAct(t)) {
            guardName(t, name, null, true, site);
        }
    }

    public static void forName(String name, boolean initialises, ClassLoader loader, int site) {
        long t = active();
        if (mode == SERIAL && mayAct(t)) {
            guardName(t, initialises ? name : null, loader, false, site);
        }
    }

    /** Before each of the program's calls, in the replay of a run whose stack overflowed. */
    public static void mayOverflow(int site) {
        long t = active();
        if (mayAct(t)) {
            checkOverflow(t, site);
        }
    }

    public static native void classInitBegin(int site);

    public static native void classInitEnd(int site);

    // Values that the program cannot compute itself.

    public static long value(long actual, int site) {
        long t = active();
        return t == 0 ? actual : logValue(t, null, actual, site);
    }

    /** An event that is only counted if its value is the usual one of its kind; see point_usual_value(). */
    @ForceInline
    static long usually(long t, long actual, long usual, int site) {
        long step = unsafe.getLong(entry(null, site) + SITE_STEP);
        long progress = unsafe.getLong(t + PROGRESS);
        if (mode == SERIAL ? (progress & EVENT_MASK) >= unsafe.getLong(t + LIMIT)
                           : actual != usual || !SyncPointStripes.isInTurn(t)) {
            return logValue(t, null, actual, site);
        }
        unsafe.putLong(t + PROGRESS, progress + step);
        return usual;
    }

    public static long value(long actual, Object self, int site) {
        return value(actual, site);
    }

    public static int value(int actual, int site) {
        return (int) value((long) actual, site);
    }

    public static int value(int actual, Object self, int site) {
        return (int) value((long) actual, site);
    }

    public static native long nanoTime(int site);

    public static native long nanoTime();

    public static native long wallTime(int site);

    public static native long wallTime();

    /** The JDK asks for the time since a second of its choice, which a replay would choose otherwise. */
    public static long wallNanos(long since, int site) {
        return value(VM.getNanoTimeAdjustment(0), site) - since * NANOS_PER_SECOND;
    }

    /** Whether {@code thread} is alive or interrupted, as the site's kind says. */
    @DontInline
    public static boolean threadFlag(boolean actual, Object thread, int site) {
        long t = active();
        return t == 0 ? actual : logValue(t, thread, actual ? 1 : 0, site) != 0;
    }

    public static Object threadState(Object actual, Object thread, int site) {
        long t = active();
        if (t == 0) {
            return actual;
        }
        return Thread.State.values()[(int) logValue(t, thread, ((Thread.State) actual).ordinal(), site)];
    }

    public static long threadId(long actual, int site) {
        if (mode == SERIAL && active() == 0) {
            // A replayed id must not meet that of a thread outside the schedule: ids can own monitors.
            return actual + Integer.MAX_VALUE / 2;
        }
        return value(actual, site);
    }

    /** The seed of a new Random. */
    public static long randomSeed(long actual, Object self, int site) {
        return active() == 0 ? mutedSeed(actual) : value(actual ^ VM.getNanoTimeAdjustment(0), site);
    }

    /** The generator behind Math.random outlives a schedule, whereas each thread's own is seeded anew. */
    public static double random() {
        boolean isExplored = mode == SERIAL && unsafe.getByte(serialFlags + IS_EXPLORED) != 0;
        return isExplored ? ThreadLocalRandom.current().nextDouble() : Math.random();
    }

    /** Stands in for the clock where muted code makes a seed of it. */
    public static long fixedClock(long actual) {
        return (int) seed * SyncPointKeys.GOLDEN_RATIO;
    }

    public static Object fixedInstant(Object actual) {
        return Instant.EPOCH;
    }

    /**
     * Replaces Object.hashCode and System.identityHashCode. Classes and enum constants are keys of
     * tables that muted code fills, and are hashed often, so their hashes come from their names.
     */
    @DontInline
    public static int identityHashCode(Object o) {
        if (o instanceof Enum) {
            Enum<?> constant = (Enum<?>) o;
            return derivedHash(31L * nameHash(constant.getDeclaringClass()) + constant.ordinal() + 1);
        }
        if (o instanceof Class && !((Class<?>) o).isHidden()) {
            return derivedHash(31L * nameHash((Class<?>) o));
        }
        long t = state();
        if (t == 0 || o == null) {
            return jvmHash(o);
        }
        if (unsafe.getInt(t + MUTED) != 0) {
            if (mode == SERIAL && isOffstage()) {
                return offstageHash(o);
            }
            int known = SyncPointKeys.peek(o);
            return known != 0 ? known : mutedHash(o);
        }
        return logHash(t, o, mode == RECORDING ? SyncPointKeys.key(t, o) : knownHash(o));
    }

    /** Is Class.isHidden on JDK 11, which appends an address to the name of such a class. */
    static boolean isAnonymous(Object type) {
        return ((Class<?>) type).getName().indexOf('/') >= 0;
    }

    /** While the JVM starts, String.hashCode would initialise its helpers before what they depend on. */
    private static int nameHash(Class<?> type) {
        if (mode != 0) {
            return type.getName().hashCode();
        }
        int hash = 0;
        for (byte letter : type.getName().value()) {
            hash = 31 * hash + letter;
        }
        return hash;
    }

    private static int derivedHash(long name) {
        return (int) ((name ^ (int) seed) * SyncPointKeys.GOLDEN_RATIO >>> (Integer.SIZE + 1));
    }

    // Methods of the JDK whose entry is a point.

    public static void entered(Object self, Object argument, int site) {
        long t = active();
        if (t != 0) {
            methodEvent(t, self, argument, site);
        }
    }

    public static native void shutdown(Object self, Object argument, int site);

    public static native void testMessage(Object self, Object message, int site);

    public static native void timeLimit(Object self, Object argument, int site);

    public static void exit(int status) {
        exiting(status, true);
        Shutdown.exit(status);
    }

    public static void halt(int status) {
        exiting(status, false);
        Shutdown.halt(status);
    }

    /** The bytes of a SecureRandom, which are an input, and which a search must be able to repeat. */
    public static void secureBytes(Object bytes, int site) {
        long t = active();
        if (t != 0) {
            secureInput(bytes);
        }
        if (mode == SERIAL && mayAct(t)) {
            methodEvent(t, null, bytes, site);
        }
    }

    public static Object secureSeed(Object bytes, Object self, int site) {
        secureBytes(bytes, site);
        return bytes;
    }

    /** Gives the table of child processes so many bins that those alive at once have one each. */
    public static void spreadProcessIds(Object self, int site) {
        Class<?> owner = ProcessHandleImpl.class;
        mute();
        unsafe.putReference(owner, fieldOffset(owner, "completions"), new ConcurrentHashMap<>(PROCESS_IDS));
        unmute();
    }

    // The locks of java.util.concurrent, in a replay that writes a timeline. These calls are no events.

    public static void lockEntered(Object self, Object argument, int site) {
        noteLockCall(self, argument, false);
    }

    public static void lockReturned(Object self, int site) {
        noteLockCall(self, null, true);
    }

    public static boolean lockReturned(boolean succeeded, Object self, int site) {
        return lockReturned(succeeded ? 1L : 0L, self, site) != 0;
    }

    public static long lockReturned(long stamp, Object self, int site) {
        if (stamp != 0) {
            lockReturned(self, site);
        }
        return stamp;
    }

    private static void noteLockCall(Object self, Object argument, boolean hasReturned) {
        long t = active();
        if (t != 0) {
            lockCall(t, self, argument, hasReturned);
        }
    }

    private static native void lockCall(long t, Object self, Object argument, boolean hasReturned);

    private static native void exiting(int status, boolean runsHooks);

    private static native void secureInput(Object bytes);

    private static native void escaped(int site);

    private static native void resolveSite(Object o, int site);

    private static native void serialEvent(long t, Object o, int hash, long offset, long content, int site);

    private static native void plainAccess(long t, Object o, int hash, long offset, long content, int site);

    private static native void methodEvent(long t, Object self, Object argument, int site);

    private static native void guardClass(long t, int site);

    private static native void checkOverflow(long t, int site);

    private static native void guardName(
            long t, String name, Object loader, boolean usesCallersLoader, int site);

    private static native long logValue(long t, Object subject, long actual, int site);

    private static native int logHash(long t, Object o, int known);

    /** What System.identityHashCode gives without the agent. */
    static native int jvmHash(Object o);

    private static native int mutedHash(Object o);

    private static native long mutedSeed(long actual);

    /** Begins a new turn. If the recording has stopped, mutes the thread for good and returns false. */
    static native boolean beginTurn(long t, int site);

    /** Sleeps a little while a stripe is locked. Returns false as beginTurn does. */
    static native boolean nap(long t, int naps);
}
