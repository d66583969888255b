package reweave.junit.child;

/** The main class of a test's schedules. Usage: RunTest FRAMEWORK CLASS ID. */
public final class RunTest {
    private static boolean isRunning;

    private RunTest() {}

    /** Whether this JVM is reweave's own, in which annotations, rules and listeners must do nothing. */
    public static boolean isRunning() {
        return isRunning;
    }

    public static void main(String[] args) {
        isRunning = true;
        Agent.tell("begun", "");
        Ending.watch();
        try {
            run(args[0], initialise(TestCase.unescape(args[1])), TestCase.unescape(args[2]));
        } catch (Throwable failure) {
            Ending.fail(failure);
        }
        Ending.pass();
    }

    /** Frameworks reach static fields by reflection, which would not give them their fresh state. */
    private static Class<?> initialise(String name) throws ClassNotFoundException {
        Class<?> type = Class.forName(name, true, ClassLoader.getSystemClassLoader());
        if (type.isMemberClass()) {
            initialise(type.getEnclosingClass().getName());
        }
        return type;
    }

    private static void run(String framework, Class<?> type, String id) throws Throwable {
        Progress progress = new Progress();
        switch (framework) {
            case TestCase.PLATFORM:
                PlatformTests.run(id, progress);
                break;
            case TestCase.JUNIT4:
                JUnit4Tests.run(type, id, progress);
                break;
            case TestCase.TESTNG:
                TestNgTests.run(type, id, progress);
                break;
            default:
                throw new IllegalArgumentException("reweave knows no test framework called " + framework);
        }
        progress.conclude();
    }
}
