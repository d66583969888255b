package reweave.junit;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;
import reweave.junit.child.TestNgTests;

/**
 * The TestNG listener behind {@link Explore}, {@link Replay} and -Dreweave. TestNG finds it by itself.
 *
 * <p>It has a test run in other JVMs, skips it here, and then corrects the result. An IHookable would be more
 * direct, but TestNG has room for only one, and the user's own must keep working.
 */
public final class ExploreListener implements IInvokedMethodListener {
    private static final String RESULT = Result.class.getName();

    /** TestNG does not tell which row of a data provider it has come to, but it takes them in order. */
    private final Map<List<Object>, Integer> invocations = new HashMap<>();

    /** TestNG makes it. */
    public ExploreListener() {}

    private synchronized int nextRow(ITestResult test) {
        ITestNGMethod method = test.getMethod();
        int count = invocations.merge(List.of(test.getTestContext(), method), 1, Integer::sum);
        return method.getInvocationCount() > 1 ? 0 : count;
    }

    @Override
    public void beforeInvocation(IInvokedMethod invoked, ITestResult test) {
        Class<?> type = test.getTestClass().getRealClass();
        Method method = test.getMethod().getConstructorOrMethod().getMethod();
        // TestNG may have this listener twice, and tells it of tests that it has decided to skip.
        if (!invoked.isTestMethod() || test.getAttribute(RESULT) != null
                || test.getStatus() == ITestResult.SKIP) {
            return;
        }
        // The JUnit Platform's engine for TestNG finds tests by a dry run.
        Job job = Boolean.getBoolean("testng.mode.dryrun") ? null : Job.of(type, method, false);
        if (job != null) {
            Map<String, String> parameters = test.getTestContext().getCurrentXmlTest().getAllParameters();
            test.setAttribute(RESULT,
                    Result.worst(job.run(TestNgTests.caseOf(type, method, nextRow(test)), parameters)));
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
