// Reads the time in every way: by a call, a method reference, reflection, a handle, and through the JDK.
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.function.LongSupplier;

public class Clocks {
    /** JDK 17 changes how it calls a method by reflection after 15 calls. */
    private static final int CALLS = 40;

    static long readIndirectly(String name) throws Throwable {
        Method method = System.class.getMethod(name);
        MethodHandle handle =
                MethodHandles.lookup().findStatic(System.class, name, MethodType.methodType(long.class));
        long digest = 0;
        for (int i = 0; i < CALLS; i++) {
            digest = 31 * digest + (Long) method.invoke(null) + (long) handle.invokeExact();
        }
        return digest;
    }

    public static void main(String[] args) throws InterruptedException {
        LongSupplier nanos = System::nanoTime;
        Workers.race(worker
                -> List.of(nanos.getAsLong(), readIndirectly("nanoTime"), readIndirectly("currentTimeMillis"),
                        Instant.now(), LocalDateTime.now(), new Date().getTime(),
                        Calendar.getInstance().getTimeInMillis(),
                        ManagementFactory.getRuntimeMXBean().getUptime(),
                        ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime(),
                        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()));
        // The JDK counts from the second in which it first read the clock, and a replay now starts in
        // another.
        Thread.sleep(Duration.ofSeconds(1).toMillis());
    }
}
