// Failures that an edit or another argument takes away without changing any event before them.
import java.lang.ref.WeakReference;

public class FixableFailures {
    private static Object kept;
    private static volatile int steps;

    static boolean isFixed() {
        return false;
    }

    static int descend(int levels) {
        return levels == 0 ? 0 : descend(levels - 1) + 1;
    }

    static WeakReference<Object> cache(Object value) {
        kept = isFixed() ? value : null;
        return new WeakReference<>(value);
    }

    static void step1() {
        steps++;
    }

    static void step2() {
        steps++;
    }

    public static void main(String[] args) {
        switch (args[0]) {
            case "recurse":
                try {
                    steps = descend(isFixed() ? 1 : Integer.parseInt(args[1]));
                } catch (StackOverflowError e) {
                    throw new IllegalStateException("too deep");
                }
                break;
            case "cache":
                WeakReference<Object> cached = cache(new Object());
                System.gc();
                if (cached.get() == null) {
                    throw new IllegalStateException("collected");
                }
                break;
            case "exit":
                String reason = isFixed() ? "another test failed" : "one test failed";
                System.out.println(reason);
                System.exit(1);
                break;
            case "step1":
                step1();
                break;
            default:
                step2();
        }
    }
}
