package reweave.junit;

import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.ExecutionRequest;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.EngineDescriptor;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.opentest4j.TestAbortedException;

/**
 * How -Dreweave takes over the tests of the JUnit Platform, whichever engine they have. This engine mirrors
 * what the others find, and its filter removes the originals, so that no part of a test runs in this JVM.
 * Without the property, neither does anything.
 *
 * <p>An extension would reach only Jupiter, and only by switching on every other one on the class path.
 */
public final class ExploreEngine implements TestEngine {
    private static final String ID = "reweave";

    private static volatile boolean hasMirrored;

    /** The launcher makes it. */
    public ExploreEngine() {}

    /** Removes the originals. */
    public static final class Filter implements PostDiscoveryFilter {
        /** The launcher makes it. */
        public Filter() {}

        @Override
        public FilterResult apply(TestDescriptor node) {
            if (!Job.takesAll() || node.getUniqueId().getEngineId().orElse("").equals(ID)) {
                return FilterResult.included(null);
            }
            if (!hasMirrored) {
                throw new IllegalStateException(
                        "-Dreweave needs the engine '" + ID + "', which the build excludes");
            }
            return FilterResult.excluded("reweave runs it");
        }
    }

    @Override
    public String getId() {
        return ID;
    }

    @Override
    public TestDescriptor discover(EngineDiscoveryRequest request, UniqueId id) {
        TestDescriptor root = new EngineDescriptor(id, ID);
        // A suite asks every engine again, and is mirrored as a whole.
        if (!Job.takesAll() || id.getSegments().size() > 1) {
            return root;
        }
        for (TestEngine engine : ServiceLoader.load(TestEngine.class)) {
            if (!engine.getId().equals(ID)) {
                TestDescriptor found = engine.discover(request, UniqueId.forEngine(engine.getId()));
                found.prune();
                found.getChildren().forEach(child -> root.addChild(Mirror.of(child, id)));
            }
        }
        hasMirrored = true;
        return root;
    }

    @Override
    public void execute(ExecutionRequest request) {
        execute(request.getRootTestDescriptor(), request.getEngineExecutionListener());
    }

    private static void execute(TestDescriptor node, EngineExecutionListener listener) {
        TestExecutionResult result = TestExecutionResult.successful();
        listener.executionStarted(node);
        if (node instanceof Mirror && ((Mirror) node).isLeaf) {
            result = executeLeaf((Mirror) node, listener);
        } else {
            node.getChildren().forEach(child -> execute(child, listener));
        }
        listener.executionFinished(node, result);
    }

    private static TestExecutionResult executeLeaf(Mirror leaf, EngineExecutionListener listener) {
        List<Result> results;
        try {
            results = Job.of(leaf.type(), leaf.method(), true).run(leaf.testCase(), Map.of());
        } catch (RuntimeException trouble) {
            return TestExecutionResult.failed(trouble);
        }
        if (leaf.isTest()) {
            return translate(Result.worst(results));
        }
        for (Result result : results) {
            TestDescriptor invocation = leaf.addInvocation(result.name);
            listener.dynamicTestRegistered(invocation);
            listener.executionStarted(invocation);
            listener.executionFinished(invocation, translate(result));
        }
        return TestExecutionResult.successful();
    }

    private static TestExecutionResult translate(Result result) {
        if (result.whySkipped != null) {
            return TestExecutionResult.aborted(new TestAbortedException(result.whySkipped));
        }
        return result.failure == null ? TestExecutionResult.successful()
                                      : TestExecutionResult.failed(result.failure);
    }
}
