package java.lang;

/** Takes the bridge's place for CallAll: it checks that hooks pair up, and throws when told to. */
public final class SyncPointRecorder {
    public static int calls;
    public static int open;
    public static String failingHook = "";

    private SyncPointRecorder() {}

    private static void whileHolding(Object o, String hook) {
        if (!Thread.holdsLock(o)) {
            throw new AssertionError(hook + " ran without the monitor");
        }
        if (failingHook.equals(hook)) {
            throw new StackOverflowError();
        }
    }

    public static void beforeEnter(Object o, int site) {
        calls++;
        open++;
    }

    public static void afterEnter(Object o, int site) {
        whileHolding(o, "afterEnter");
    }

    public static void beforeExit(Object o, int site) {
        whileHolding(o, "beforeExit");
        open--;
    }

    public static void before(Object o, int site) {
        calls++;
    }

    public static void after() {}

    public static int readInt(Object o, int loaded, int site) {
        calls++;
        return loaded;
    }

    public static void useClass(int site) {}
}
