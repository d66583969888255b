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
            run(args[0], TestCase.unescape(args[1]), TestCase.unescape(args[2]));
        } catch (Throwable failure) {
            Ending.fail(failure);
        }
        Ending.pass();
    }

    /** Frameworks reach static fields by reflection, which would not give them their fresh state. */
    private static void initialise(Class<?> type) throws ClassNotFoundException {
        Class.forName(type.getName(), true, type.getClassLoader());
        if (type.isMemberClass()) {
            initialise(type.getEnclosingClass());
        }
    }

    private static void run(String framework, String className, String id) throws Throwable {
        Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
        Progress progress = new Progress();
        try {
            initialise(type);
        } catch (LinkageError broken) {
            progress.couldNotInitialise(broken);
        }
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
