import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/** One strand of a generated program. Only one thread at a time uses it. */
final class Actor {
    interface Body {
        void run() throws Exception;
    }

    private static final int PARTS = 256;

    final int id;
    private final int[] counts = new int[PARTS];
    private long seen;

    Actor(int id) {
        this.id = id;
    }

    /** Folds in something that depends on the schedule, so that a wrong replay prints something else. */
    void see(long value) {
        seen = seen * 1_000_003 + value + 1;
    }

    void see(boolean value) {
        see(value ? 1 : 0);
    }

    void see(Object value) {
        see(String.valueOf(value).hashCode());
    }

    /** A number below the bound that depends on all that was seen. */
    int pick(int bound) {
        return Math.floorMod(Long.hashCode(seen * 0x9e3779b97f4a7c15L), bound);
    }

    void count(int part) {
        counts[part]++;
    }

    void report() {
        System.out.println(id + " saw " + seen);
    }

    static int total(Actor[] actors, int part) {
        int total = 0;
        for (Actor actor : actors) {
            total += actor.counts[part];
        }
        return total;
    }

    static void check(boolean holds) {
        if (!holds) {
            throw new AssertionError("an invariant is broken");
        }
    }

    static Runnable task(Body body) {
        return () -> {
            try {
                body.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
    }

    static Callable<Object> call(Body body) {
        return Executors.callable(task(body));
    }

    static Thread start(ThreadFactory factory, Body body) {
        Thread thread = factory.newThread(task(body));
        thread.start();
        return thread;
    }

    /** Virtual threads where the JDK has them, so that one compilation serves every JDK. */
    static ThreadFactory virtual() {
        if (Runtime.version().feature() < 21) {
            return Thread::new;
        }
        try {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            return (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                    .getMethod("factory")
                    .invoke(builder);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
