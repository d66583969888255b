package reweave.junit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;
import org.testng.annotations.Factory;
import org.testng.xml.XmlClass;
import reweave.junit.child.TestCase;
import reweave.junit.child.TestNgTests;

/**
 * The TestNG listener behind {@link Explore}, {@link Replay} and -Dreweave. TestNG finds it by itself.
 *
 * <p>It has a test run in other JVMs, skips it here, and then corrects the result. An IHookable would be more
 * direct, but TestNG has room for only one, and the user's own must keep working.
 */
public final class ExploreListener implements IInvokedMethodListener {
    private static final String RESULT = Result.class.getName();
    private static final String ROW = RESULT + ".row";

    /** By method, the last invocation that began. */
    private final Map<ITestNGMethod, ITestResult> latest = new IdentityHashMap<>();

    /** TestNG makes it. */
    public ExploreListener() {}

    /** Before release 7, TestNG does not tell. It takes rows in order then, and a retry has the same one. */
    private synchronized int rowOf(ITestResult test) {
        try {
            return 1 + (Integer) test.getClass().getMethod("getParameterIndex").invoke(test);
        } catch (ReflectiveOperationException old) {
            ITestResult last = latest.put(test.getMethod(), test);
            boolean isRetry = last != null && !last.isSuccess()
                    && Arrays.equals(last.getParameters(), test.getParameters());
            int row = last == null ? 1 : (Integer) last.getAttribute(ROW) + (isRetry ? 0 : 1);
            test.setAttribute(ROW, row);
            return test.getMethod().getInvocationCount() > 1 ? 0 : row;
        }
    }

    /** The test's class, unless it is not listed and so must have come from a factory; and any factories. */
    private static List<String> sourcesOf(ITestResult test) {
        Class<?> type = TestNgTests.classOf(test.getMethod());
        List<String> sources = new ArrayList<>();
        for (XmlClass listed : test.getTestContext().getCurrentXmlTest().getXmlClasses()) {
            if (listed.getSupportClass() == type
                    || TestNgTests.methodsOf(listed.getSupportClass())
                               .anyMatch(m -> m.isAnnotationPresent(Factory.class))) {
                sources.add(listed.getName());
            }
        }
        return sources.isEmpty() ? List.of(type.getName()) : sources;
    }

    @Override
    public void beforeInvocation(IInvokedMethod invoked, ITestResult test) {
        // TestNG may have this listener twice, and tells it of tests that it has decided to skip. The JUnit
        // Platform's engine for TestNG finds tests by a dry run.
        if (!invoked.isTestMethod() || test.getAttribute(RESULT) != null
                || test.getStatus() == ITestResult.SKIP || Boolean.getBoolean("testng.mode.dryrun")) {
            return;
        }
        ITestNGMethod method = test.getMethod();
        Job job = Job.of(
                TestNgTests.classOf(method), List.of(method.getConstructorOrMethod().getMethod()), false);
        if (job != null) {
            TestCase wanted = TestNgTests.caseOf(method, rowOf(test), sourcesOf(test));
            Map<String, String> parameters = test.getTestContext().getCurrentXmlTest().getAllParameters();
            test.setAttribute(RESULT, Result.worst(job.run(wanted, parameters)));
            throw new SkipException("reweave has run it");
        }
    }

    @Override
    public void afterInvocation(IInvokedMethod invoked, ITestResult test) {
        Result result = (Result) test.getAttribute(RESULT);
        if (result == null) {
            return;
        }
        if (result.whySkipped != null) {
            test.setThrowable(new SkipException(result.whySkipped));
            test.setStatus(ITestResult.SKIP);
        } else {
            test.setThrowable(result.failure);
            test.setStatus(result.failure == null ? ITestResult.SUCCESS : ITestResult.FAILURE);
        }
    }
}
