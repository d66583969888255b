package reweave.junit.child;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;

/** Lists and runs JUnit 4 and JUnit 3 tests. An id is the display name of a description. */
@RunListener.ThreadSafe
public final class JUnit4Tests extends RunListener {
    private final String id;
    private final Progress progress;
    private volatile boolean isAssumedAway;

    private JUnit4Tests(String id, Progress progress) {
        this.id = id;
        this.progress = progress;
    }

    /** {@code type} is the class whose runner has the test, which may be a suite. */
    public static TestCase caseOf(Class<?> type, Description test) {
        return new TestCase(TestCase.JUNIT4, type.getName(), TestCase.escape(idOf(test)), methodNameOf(test),
                nameOf(test));
    }

    /** A parameterised test's name ends in its parameters. */
    public static String methodNameOf(Description test) {
        return nameOf(test).replaceFirst("(?s)\\[.*", "");
    }

    private static String nameOf(Description test) {
        return withoutHashes(test.getMethodName() == null ? test.getDisplayName() : test.getMethodName());
    }

    private static String idOf(Description test) {
        return withoutHashes(test.getDisplayName());
    }

    /**
     * Identity hashes and the names of lambdas differ between JVMs. Tests whose parameters differ in nothing
     * else run as one.
     */
    private static String withoutHashes(String name) {
        return name.indexOf('@') < 0
                ? name
                : name.replaceAll("(\\$\\d+)?(/0x\\p{XDigit}+)?@\\p{XDigit}{1,8}\\b", "@");
    }

    /** A filter cannot see into a JUnit 3 decorator, so the other tests in one run too. */
    private boolean isAnothers(Description node) {
        return node.isTest() && node.getMethodName() != null && !idOf(node).equals(id);
    }

    static List<TestCase> list(Class<?> type) {
        List<TestCase> tests = new ArrayList<>();
        if (hasTests(type)) {
            addLeaves(type, Request.aClass(type).getRunner().getDescription(), tests);
        }
        return tests;
    }

    private static boolean hasTests(Class<?> type) {
        if (Modifier.isAbstract(type.getModifiers()) && !type.isAnnotationPresent(RunWith.class)) {
            return false;
        }
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.isAnnotationPresent(Test.class)
                        || (method.getName().equals("suite")
                                && junit.framework.Test.class.isAssignableFrom(method.getReturnType()))) {
                    return true;
                }
            }
        }
        return type.isAnnotationPresent(RunWith.class)
                || junit.framework.TestCase.class.isAssignableFrom(type);
    }

    private static void addLeaves(Class<?> type, Description node, List<TestCase> tests) {
        if (node.isTest()) {
            tests.add(caseOf(type, node));
        }
        node.getChildren().forEach(child -> addLeaves(type, child, tests));
    }

    private static boolean leadsTo(Description node, String id) {
        for (Description child : node.getChildren()) {
            if (leadsTo(child, id)) {
                return true;
            }
        }
        return node.isTest() && idOf(node).equals(id);
    }

    static void run(Class<?> type, String id, Progress progress) {
        Runner runner = Request.aClass(type).getRunner();
        Filter only = new Filter() {
            @Override
            public boolean shouldRun(Description node) {
                return leadsTo(node, id);
            }

            @Override
            public String describe() {
                return id;
            }
        };
        try {
            only.apply(runner);
        } catch (NoTestsRemainException absent) {
            return;
        }
        RunNotifier notifier = new RunNotifier();
        notifier.addListener(new JUnit4Tests(id, progress));
        runner.run(notifier);
    }

    @Override
    public void testStarted(Description test) {
        isAssumedAway = false;
    }

    @Override
    public void testIgnored(Description test) {
        Ignore ignore = test.getAnnotation(Ignore.class);
        progress.skipped(ignore == null || ignore.value().isEmpty() ? "it is ignored" : ignore.value());
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        isAssumedAway = true;
        progress.skipped(failure.getMessage());
    }

    @Override
    public void testFailure(Failure failure) {
        if (!isAnothers(failure.getDescription())) {
            progress.failed(failure.getException());
        }
    }

    @Override
    public void testFinished(Description test) {
        if (!isAssumedAway && !isAnothers(test)) {
            progress.passed();
        }
    }
}
