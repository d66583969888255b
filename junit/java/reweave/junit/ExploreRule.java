package reweave.junit;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
        Job job = Job.of(test.getTestClass(), methodsOf(test), true);
        return job == null ? base : new Statement() {
            @Override
            public void evaluate() {
                if (Thread.currentThread().getName().equals("Time-limited test")) {
                    System.err.println(
                            "reweave: a Timeout rule is timing this whole search; to make it time each "
                            + "schedule, give ExploreRule @Rule(order = Integer.MIN_VALUE)");
                }
                Result result =
                        Result.worst(job.run(JUnit4Tests.caseOf(test.getTestClass(), test), Map.of()));
                result.throwFailure();
                if (result.whySkipped != null) {
                    throw new AssumptionViolatedException(result.whySkipped);
                }
            }
        };
    }

    private static List<Method> methodsOf(Description test) {
        return Stream.of(test.getTestClass().getMethods())
                .filter(method -> method.getName().equals(JUnit4Tests.methodNameOf(test)))
                .collect(Collectors.toList());
    }
}
