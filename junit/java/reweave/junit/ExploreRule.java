package reweave.junit;

import java.lang.reflect.Method;
import java.util.Map;
import org.junit.AssumptionViolatedException;
import org.junit.rules.TestRule;
import org.junit.runner.Description;
import org.junit.runners.model.Statement;
import reweave.junit.child.JUnit4Tests;

/** A JUnit 4 rule that explores each test of its class. {@link Explore} and {@link Replay} apply. */
public final class ExploreRule implements TestRule {
    /** For a public field with {@code @Rule}. */
    public ExploreRule() {}

    @Override
    public Statement apply(Statement base, Description test) {
        if (!test.isTest()) {
            throw new IllegalStateException("ExploreRule needs @Rule, not @ClassRule");
        }
        Job job = Job.of(test.getTestClass(), methodOf(test), true);
        return job == null ? base : new Statement() {
            @Override
            public void evaluate() {
                Result result =
                        Result.worst(job.run(JUnit4Tests.caseOf(test.getTestClass(), test), Map.of()));
                result.throwFailure();
                if (result.whySkipped != null) {
                    throw new AssumptionViolatedException(result.whySkipped);
                }
            }
        };
    }

    private static Method methodOf(Description test) {
        for (Method method : test.getTestClass().getMethods()) {
            if (method.getName().equals(JUnit4Tests.methodNameOf(test))) {
                return method;
            }
        }
        return null;
    }
}
