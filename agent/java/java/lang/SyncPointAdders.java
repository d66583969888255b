package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.Stable;

/**
 * Stands in for the accesses of LongAdder and its like in a recorded run, so that they are no events.
 *
 * <p>Additions commute, so a replay needs only the sums that were read, and those are values. Rewritten code
 * reaches these hooks through SyncPointRecorder, which inherits them.
 */
public abstract class SyncPointAdders extends SyncPointOffstage {
    @Stable private static long probeOffset;
    @Stable private static long baseOffset;
    @Stable private static long valueOffset;

    SyncPointAdders() {}

    /** Picks the thread's cell. Its ordinary probe must not depend on who met whom here. */
    public static int adderProbe() {
        int probe = probeOffset == 0 ? 0 : Unsafe.getUnsafe().getInt(Thread.currentThread(), probeOffset);
        return probe != 0 ? probe : nextAdderProbe(SyncPointRecorder.jvmHash(new Object()));
    }

    @DontInline
    public static int nextAdderProbe(int probe) {
        if (probeOffset == 0) {
            probeOffset = offset(Thread.class, "reweaveProbe");
        }
        int next = (int) ((probe + 1L) * SyncPointKeys.GOLDEN_RATIO >>> Integer.SIZE) | Integer.MIN_VALUE;
        Unsafe.getUnsafe().putInt(Thread.currentThread(), probeOffset, next);
        return next;
    }

    public static boolean casBase(Object adder, long expected, long sum) {
        if (baseOffset == 0) {
            baseOffset = offset(stripedClass(adder), "base");
        }
        return Unsafe.getUnsafe().compareAndSetLong(adder, baseOffset, expected, sum);
    }

    public static boolean casCell(Object cell, long expected, long sum) {
        if (valueOffset == 0) {
            valueOffset = offset(cell.getClass(), "value");
        }
        return Unsafe.getUnsafe().compareAndSetLong(cell, valueOffset, expected, sum);
    }

    public static long sum(long actual, Object adder, int site) {
        return SyncPointRecorder.value(actual, site);
    }

    public static double sum(double actual, Object adder, int site) {
        return Double.longBitsToDouble(SyncPointRecorder.value(Double.doubleToRawLongBits(actual), site));
    }

    private static Class<?> stripedClass(Object adder) {
        Class<?> type = adder.getClass();
        while (type.getSuperclass() != Number.class) {
            type = type.getSuperclass();
        }
        return type;
    }

    private static long offset(Class<?> owner, String field) {
        return Unsafe.getUnsafe().objectFieldOffset(owner, field);
    }
}
