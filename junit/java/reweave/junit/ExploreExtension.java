package reweave.junit;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.opentest4j.TestAbortedException;
import reweave.junit.child.PlatformTests;

/**
 * The Jupiter extension behind {@link Explore} and {@link Replay}. It has a test run in other JVMs before
 * this one would set it up, where no timeout is counting, and then skips it here.
 */
public final class ExploreExtension implements BeforeEachCallback, InvocationInterceptor {
    /** Jupiter makes it. */
    public ExploreExtension() {}

    /**
     * Something has registered this extension for the test, so it is explored even if no annotation is
     * found.
     */
    private static Job jobOf(ExtensionContext context) {
        List<AnnotatedElement> places = new ArrayList<>();
        for (ExtensionContext next = context; next != null; next = next.getParent().orElse(null)) {
            next.getElement().ifPresent(places::add);
        }
        return Job.of(context.getRequiredTestClass(), places, true);
    }

    private ExtensionContext.Store storeOf(ExtensionContext context) {
        return context.getStore(ExtensionContext.Namespace.create(ExploreExtension.class));
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        Job job = jobOf(context);
        if (job == null) {
            return;
        }
        Method method = context.getRequiredTestMethod();
        MethodSource source = MethodSource.from(context.getRequiredTestClass(), method);
        Result result =
                Result.worst(job.run(PlatformTests.caseOf(context.getUniqueId(), source, method.getName()),
                        ExploreEngine.configuration()));
        result.throwFailure();
        if (result.whySkipped != null) {
            throw new TestAbortedException(result.whySkipped);
        }
        storeOf(context).put(context.getUniqueId(), result);
    }

    private boolean hasRun(ExtensionContext context) {
        return storeOf(context).get(context.getUniqueId()) != null;
    }

    private static void proceedUnless(boolean isTaken, Invocation<Void> invocation) throws Throwable {
        if (isTaken) {
            invocation.skip();
        } else {
            invocation.proceed();
        }
    }

    @Override
    public void interceptBeforeAllMethod(Invocation<Void> invocation,
            ReflectiveInvocationContext<Method> method, ExtensionContext context) throws Throwable {
        proceedUnless(!Job.isOff(), invocation);
    }

    @Override
    public void interceptAfterAllMethod(Invocation<Void> invocation,
            ReflectiveInvocationContext<Method> method, ExtensionContext context) throws Throwable {
        interceptBeforeAllMethod(invocation, method, context);
    }

    @Override
    public void interceptTestMethod(Invocation<Void> invocation, ReflectiveInvocationContext<Method> method,
            ExtensionContext context) throws Throwable {
        proceedUnless(hasRun(context), invocation);
    }

    @Override
    public void interceptTestTemplateMethod(Invocation<Void> invocation,
            ReflectiveInvocationContext<Method> method, ExtensionContext context) throws Throwable {
        interceptTestMethod(invocation, method, context);
    }

    @Override
    public void interceptBeforeEachMethod(Invocation<Void> invocation,
            ReflectiveInvocationContext<Method> method, ExtensionContext context) throws Throwable {
        interceptTestMethod(invocation, method, context);
    }

    @Override
    public void interceptAfterEachMethod(Invocation<Void> invocation,
            ReflectiveInvocationContext<Method> method, ExtensionContext context) throws Throwable {
        interceptTestMethod(invocation, method, context);
    }

    /** Jupiter takes any collection of dynamic tests, whatever the method's own type is. */
    @Override
    @SuppressWarnings("unchecked")
    public <T> T interceptTestFactoryMethod(Invocation<T> invocation,
            ReflectiveInvocationContext<Method> method, ExtensionContext context) throws Throwable {
        if (!hasRun(context)) {
            return invocation.proceed();
        }
        invocation.skip();
        return (T) List.of();
    }
}
