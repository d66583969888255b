import java.lang.reflect.Method;
import java.util.Arrays;
import org.jetbrains.lincheck.Lincheck;
import org.jetbrains.lincheck.jvm.agent.LincheckInstrumentation;
import org.jetbrains.lincheck.util.AnalysisSectionsKt;

/** Usage: RunLincheck CLASS ARGS... Runs a main method under Lincheck's model checker. */
final class RunLincheck {
    private static void unobserved(Runnable action) {
        AnalysisSectionsKt.enterIgnoredSection();
        action.run();
        AnalysisSectionsKt.leaveIgnoredSection();
    }

    private static void fail(Thread thread, Throwable exception) {
        System.err.println("Exception in thread " + thread.getName() + ": " + exception);
        Runtime.getRuntime().halt(1);
    }

    public static void main(String[] args) throws Exception {
        Class<?> program = Class.forName(args[0]);
        Method main = program.getMethod("main", String[].class);
        Object arguments = Arrays.copyOfRange(args, 1, args.length);
        Tally tally = new Tally();

        // Lincheck only logs an exception in a thread that the program starts.
        Thread.setDefaultUncaughtExceptionHandler(
                (thread, exception) -> unobserved(() -> fail(thread, exception)));
        Lincheck.runConcurrentTest(Integer.MAX_VALUE, () -> {
            // Lincheck instruments a class when it sees a call to it, which reflection hides.
            unobserved(() -> LincheckInstrumentation.INSTANCE.ensureClassHierarchyIsTransformed(program));
            try {
                main.invoke(null, arguments);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e.getCause());
            }
            unobserved(tally::add);
        });
        // Threads that the program leaves behind would keep the JVM alive.
        System.exit(0);
    }
}
