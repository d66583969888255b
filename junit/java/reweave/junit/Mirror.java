package reweave.junit;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import org.junit.platform.commons.JUnitException;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.TestTag;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.descriptor.MethodSource;
import reweave.junit.child.PlatformTests;
import reweave.junit.child.TestCase;

/** Another engine's test or container, with the names, source and tags by which build tools know it. */
final class Mirror extends AbstractTestDescriptor {
    /** It is a test, or makes its tests as it runs. A filter can leave other containers empty too. */
    final boolean isLeaf;
    private final TestDescriptor original;
    private final Type type;
    private final String legacyName;

    private Mirror(UniqueId id, TestDescriptor original, Type type, String name, String legacyName) {
        super(id, name, original.getSource().orElse(null));
        this.isLeaf = original.getChildren().isEmpty() && (original.isTest() || original.mayRegisterTests());
        this.original = original;
        this.type = type;
        this.legacyName = legacyName;
    }

    static Mirror of(TestDescriptor original, UniqueId engine) {
        UniqueId id = engine;
        for (UniqueId.Segment segment : original.getUniqueId().getSegments()) {
            id = id.append(segment);
        }
        Mirror mirror = new Mirror(id, original, original.getType(), original.getDisplayName(),
                original.getLegacyReportingName());
        original.getChildren().forEach(child -> mirror.addChild(of(child, engine)));
        return mirror;
    }

    TestDescriptor addInvocation(String name) {
        UniqueId id = getUniqueId().append("invocation", "#" + (getChildren().size() + 1));
        Mirror invocation = new Mirror(id, original, Type.TEST, name, name);
        addChild(invocation);
        return invocation;
    }

    TestCase testCase() {
        return PlatformTests.caseOf(original.getUniqueId().toString(), getSource().orElse(null), legacyName);
    }

    /** These two are for finding annotations and the class loader, so an engine need not supply them. */
    Class<?> type() {
        TestSource source = getSource().orElse(null);
        return source instanceof MethodSource ? ((MethodSource) source).getJavaClass() : Mirror.class;
    }

    List<Method> methods() {
        TestSource source = getSource().orElse(null);
        try {
            return source instanceof MethodSource ? List.of(((MethodSource) source).getJavaMethod())
                                                  : List.of();
        } catch (JUnitException notAMethod) {
            return List.of();
        }
    }

    @Override
    public Type getType() {
        return type;
    }

    @Override
    public String getLegacyReportingName() {
        return legacyName;
    }

    @Override
    public Set<TestTag> getTags() {
        return original.getTags();
    }

    @Override
    public boolean mayRegisterTests() {
        return isLeaf && !isTest();
    }
}
