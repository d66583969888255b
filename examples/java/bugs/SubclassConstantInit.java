// expect: deadlock
// needs: sync
// A base class creates one of its own subclasses in its static initialiser. If another thread starts
// initialising the subclass meanwhile, each waits for the other's class to become ready.
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

public class SubclassConstantInit {
    private static final Set<String> FAMILIES = ConcurrentHashMap.newKeySet();

    abstract static class Period {
        static final Period DEFAULT;

        static {
            FAMILIES.add("period");
            DEFAULT = new Hourly();
        }
    }

    static final class Hourly extends Period {}

    // The corrected hierarchy keeps the constant in a class of its own.
    abstract static class Interval {
        static {
            FAMILIES.add("interval");
        }
    }

    static final class Daily extends Interval {}

    static final class Intervals { static final Interval DEFAULT = new Daily(); }

    private static long scanRows(int rows) {
        long digest = 17;
        for (int row = 0; row < rows; row++) {
            digest = digest * 31 + row;
        }
        return digest;
    }

    public static void main(String[] args) throws InterruptedException {
        boolean fixed = args.length > 0 && args[0].equals("fixed");
        Object[] chosen = new Object[2];
        Thread query = new Thread(() -> {
            scanRows(3_000_000);
            chosen[0] = fixed ? new Daily() : new Hourly();
        }, "query");
        query.start();
        chosen[1] = fixed ? Intervals.DEFAULT : Period.DEFAULT;
        query.join();
        if (chosen[0].getClass() != chosen[1].getClass()) {
            throw new AssertionError("unexpected default");
        }
    }
}
