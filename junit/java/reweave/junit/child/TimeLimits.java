package reweave.junit.child;

import java.lang.reflect.Field;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Reads the time limits that frameworks put on tests. No framework offers them to a runner. */
final class TimeLimits {
    private TimeLimits() {}

    /** Takes the receiver and the first argument of a method that has a "timeLimit" rule. */
    static long nanosOf(Object timer, Object argument) {
        try {
            if (argument instanceof Duration) {
                return TimeUnit.NANOSECONDS.convert((Duration) argument);
            }
            if (timer == null) {
                return TimeUnit.MILLISECONDS.toNanos(TestNgTests.timeLimitMillis(argument));
            }
            Object limit = field(timer, "timeout");
            return limit instanceof Long ? nanos(field(timer, "timeUnit"), limit)
                                         : nanos(field(limit, "unit"), field(limit, "value"));
        } catch (ReflectiveOperationException | RuntimeException unknownRelease) {
            // With a limit of zero the clock never jumps, which can raise no false alarm.
            return 0;
        }
    }

    private static long nanos(Object unit, Object amount) {
        return ((TimeUnit) unit).toNanos((Long) amount);
    }

    private static Object field(Object object, String name) throws ReflectiveOperationException {
        Field field = object.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(object);
    }
}
