package reweave.junit;

import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import org.junit.platform.engine.ConfigurationParameters;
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
 * Without the property, neither finds or removes a test.
 *
 * <p>An extension would reach only Jupiter, and only by switching on every other one on the class path.
 */
public final class ExploreEngine implements TestEngine {
    private static final String ID = "reweave";

    private static volatile boolean hasMirrored;
    private static volatile ConfigurationParameters parameters;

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

    /**
     * What the build has told the platform, which a child takes as system properties. No extension can list
     * it.
     */
    static Map<String, String> configuration() {
        Map<String, String> settings = new TreeMap<>();
        try {
            for (String key : parameters == null ? Set.<String>of() : parameters.keySet()) {
                parameters.get(key)
                        .filter(value -> !value.equals(System.getProperty(key)))
                        .ifPresent(value -> settings.put(key, value));
            }
        } catch (NoSuchMethodError before19) {
            // Such a platform still reads junit-platform.properties in the child.
        }
        return settings;
    }

    @Override
    public String getId() {
        return ID;
    }

    @Override
    public TestDescriptor discover(EngineDiscoveryRequest request, UniqueId id) {
        TestDescriptor root = new EngineDescriptor(id, ID);
        if (id.getSegments().size() == 1) {
            parameters = request.getConfigurationParameters();
            ThisJvm.rememberProperties();
        }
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
            results = Job.of(leaf.type(), leaf.methods(), true).run(leaf.testCase(), configuration());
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
