// Threads race to initialise classes, each in another way, and one initialiser fails.
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

public class FirstUses {
    static String user() {
        LockSupport.parkNanos(100_000);
        return Thread.currentThread().getName();
    }

    static class Broken { static final int VALUE = Integer.parseInt(user()); }

    interface Inherited {
        String USER = user();

        default void run() {}
    }

    static class Referenced {
        private static final String USER = user();

        static String get() {
            return USER;
        }
    }

    static class Reflected { static final String USER = user(); }

    enum Listed {
        ONLY;

        final String user = user();
    }

    static Object useBroken() {
        try {
            return Broken.VALUE;
        } catch (LinkageError e) {
            return e.getClass();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Supplier<String> reference = Referenced::get;
        Workers.race(worker -> {
            new Inherited() {}.run();
            return List.of(useBroken(), Inherited.USER, reference.get(),
                    Reflected.class.getDeclaredField("USER").get(null),
                    EnumSet.allOf(Listed.class).iterator().next().user);
        });
    }
}
