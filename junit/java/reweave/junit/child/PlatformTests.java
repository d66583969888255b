package reweave.junit.child;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Lists and runs the tests of the JUnit Platform's engines, such as Jupiter. An id is a unique id. */
public final class PlatformTests implements TestExecutionListener {
    /** These live as long as the JVM, since they hold nothing of a run. */
    private static Launcher launcher;
    private static LauncherDiscoveryRequest request;

    private final String id;
    private final Progress progress;

    private PlatformTests(String id, Progress progress) {
        this.id = id;
        this.progress = progress;
    }

    /** The test, or all the invocations, that a leaf of a test plan stands for. A factory is one test. */
    public static TestCase caseOf(String uniqueId, TestSource source, String name) {
        String id = TestCase.escape(uniqueId);
        if (!(source instanceof MethodSource)) {
            String owner = source instanceof ClassSource ? ((ClassSource) source).getClassName()
                                                         : "java.lang.Object";
            return new TestCase(TestCase.PLATFORM, owner, id, name, name);
        }
        MethodSource method = (MethodSource) source;
        if (UniqueId.parse(uniqueId).getLastSegment().getType().equals("test-template")) {
            id += "/[test-template-invocation:#" + (onlyRepeats(method) ? "1" : TestCase.EACH) + "]";
        }
        return new TestCase(
                TestCase.PLATFORM, method.getClassName(), id, method.getMethodName(), name.replace("()", ""));
    }

    /** Each schedule is a repetition already. */
    private static boolean onlyRepeats(MethodSource source) {
        Method method = source.getJavaMethod();
        for (var annotation : method.getAnnotations()) {
            if (annotation.annotationType().getName().equals("org.junit.jupiter.api.RepeatedTest")) {
                return method.getParameterCount() == 0;
            }
        }
        return false;
    }

    private static Launcher newLauncher() {
        return LauncherFactory.create(
                LauncherConfig.builder().enableTestExecutionListenerAutoRegistration(false).build());
    }

    /** The other frameworks run faster without the engines that wrap them. */
    static List<TestCase> list(Class<?> type) {
        TestPlan plan = newLauncher().discover(
                LauncherDiscoveryRequestBuilder.request()
                        .selectors(DiscoverySelectors.selectClass(type))
                        .filters(EngineFilter.excludeEngines("junit-vintage", "testng"))
                        .build());
        List<TestCase> tests = new ArrayList<>();
        for (TestIdentifier root : plan.getRoots()) {
            for (TestIdentifier node : plan.getDescendants(root)) {
                if (plan.getChildren(node).isEmpty()) {
                    tests.add(caseOf(node.getUniqueId(), node.getSource().orElse(null), nameOf(node)));
                }
            }
        }
        return tests;
    }

    /** Jupiter's is "transfers()" for a plain test, and "transfers(int)[2]" for an invocation. */
    private static String nameOf(TestIdentifier node) {
        return node.getLegacyReportingName().replace("()", "");
    }

    /** One test needs no pool to run beside others. */
    private static void prepare(String id) {
        request =
                LauncherDiscoveryRequestBuilder.request()
                        .selectors(DiscoverySelectors.selectUniqueId(id))
                        .filters(EngineFilter.includeEngines(UniqueId.parse(id).getEngineId().orElseThrow()))
                        .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
                        .build();
        launcher = newLauncher();
    }

    static void run(String id, Progress progress) {
        if (launcher == null) {
            prepare(id);
        }
        launcher.execute(request, new PlatformTests(id, progress));
    }

    private boolean isWanted(TestIdentifier node) {
        return node.getUniqueId().equals(id);
    }

    @Override
    public void executionStarted(TestIdentifier node) {
        if (isWanted(node)) {
            progress.started(nameOf(node));
        }
    }

    @Override
    public void executionSkipped(TestIdentifier node, String reason) {
        executionStarted(node);
        progress.skipped(reason);
    }

    @Override
    public void executionFinished(TestIdentifier node, TestExecutionResult result) {
        Throwable thrown = result.getThrowable().orElse(null);
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            progress.failed(thrown == null ? new AssertionError(node.getDisplayName() + " failed") : thrown);
        } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            progress.skipped(thrown == null ? null : thrown.getMessage());
        } else if (node.isTest() || isWanted(node)) {
            progress.passed();
        } else if (id.startsWith(node.getUniqueId()) && id.lastIndexOf("/[") == node.getUniqueId().length()) {
            progress.invocationsEnded();
        }
    }
}
