package java.lang;

/** Takes the bridge's place, so that MonitorShapes can run in every rewritten shape without the agent. */
public final class SyncPointRecorder {
    private static int calls;

    private SyncPointRecorder() {}

    /** Shows the test that it is the rewritten code which runs. */
    private static void count() {
        if (calls++ == 0) {
            System.err.println("the bridge was called");
        }
    }

    public static void beforeEnter(Object o, int site) {
        count();
    }

    public static void afterEnter(Object o, int site) {
        count();
    }

    public static void beforeExit(Object o, int site) {
        count();
    }

    public static void before(Object o, int site) {}

    public static void after() {}

    public static long readLong(Object o, long loaded, int site) {
        return loaded;
    }

    public static void watch(Object o, int site) {}

    public static void watchElement(Object array, int index, int site) {}

    public static void useClass(int site) {}

    public static void classInitBegin(int site) {}

    public static void classInitEnd(int site) {}
}
