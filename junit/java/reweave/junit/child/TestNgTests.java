package reweave.junit.child;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.testng.IConfigurable;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;
import org.testng.TestListenerAdapter;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Lists and runs TestNG tests. An id is METHOD[#ROW]@CLASSES: a method's name, perhaps one row of its data,
 * and the classes from which TestNG gets the instances, which are the test's own or factories.
 */
public final class TestNgTests extends TestListenerAdapter {
    private final TestNgSelection selection;
    /** Null unless one row is to run. */
    private final String rowName;
    private final Progress progress;

    private TestNgTests(TestNgSelection selection, String rowName, Progress progress) {
        this.selection = selection;
        this.rowName = rowName;
        this.progress = progress;
    }

    /** {@code row} counts from 1, and is 0 for each row, if the method has any. */
    public static TestCase caseOf(ITestNGMethod test, int row, List<String> sources) {
        String name = test.getMethodName();
        String id = TestCase.escape(name);
        if (hasRows(test)) {
            id += "#" + (row == 0 ? TestCase.EACH : Integer.toString(row));
        }
        id += "@" + TestCase.escape(String.join(",", sources));
        return new TestCase(TestCase.TESTNG, classOf(test).getName(), id, name, name);
    }

    /** A method's "real class" is the one that declares it, which may be abstract. */
    public static Class<?> classOf(ITestNGMethod test) {
        return test.getTestClass() == null ? test.getRealClass() : test.getTestClass().getRealClass();
    }

    /** TestNG adds a provider's own choice of rows to any other, so such a test can only run as a whole. */
    private static boolean hasRows(ITestNGMethod test) {
        Test annotation = test.getConstructorOrMethod().getMethod().getAnnotation(Test.class);
        if (annotation == null || annotation.dataProvider().isEmpty()) {
            return false;
        }
        return Stream.<Class<?>>of(classOf(test), annotation.dataProviderClass())
                .flatMap(TestNgTests::methodsOf)
                .noneMatch(method -> choosesRows(method, annotation.dataProvider()));
    }

    private static boolean choosesRows(Method method, String providerName) {
        DataProvider provider = method.getAnnotation(DataProvider.class);
        return provider != null && provider.indices().length > 0
                && providerName.equals(provider.name().isEmpty() ? method.getName() : provider.name());
    }

    public static Stream<Method> methodsOf(Class<?> type) {
        return type == null ? Stream.empty()
                            : Stream.of(Stream.of(type.getDeclaredMethods()), methodsOf(type.getSuperclass()),
                                            Stream.of(type.getInterfaces()).flatMap(TestNgTests::methodsOf))
                                      .flatMap(methods -> methods);
    }

    static long timeLimitMillis(Object method) {
        ITestNGMethod timed = (ITestNGMethod) method;
        return timed.getTimeOut() > 0 ? timed.getTimeOut() : timed.getInvocationTimeOut();
    }

    private static boolean isForTestNg(AnnotatedElement element) {
        return Stream.of(element.getAnnotations())
                .map(Annotation::annotationType)
                .anyMatch(annotation -> annotation.getName().startsWith("org.testng."));
    }

    /** TestNG makes an instance of each class that it is given, so it gets none of another framework's. */
    static List<TestCase> list(Class<?> type) {
        List<TestCase> tests = new ArrayList<>();
        boolean isTestNgs =
                methodsOf(type).anyMatch(m -> isForTestNg(m) || isForTestNg(m.getDeclaringClass()));
        if (!isTestNgs || Modifier.isAbstract(type.getModifiers())) {
            return tests;
        }
        TestNgSelection nothing = new TestNgSelection(type, null, 0);
        IConfigurable skipSetUp = (step, result) -> result.setStatus(ITestResult.SUCCESS);
        nothing.newRunner(List.of(type.getName()), skipSetUp).run();
        nothing.found.forEach(test -> tests.add(caseOf(test, 0, List.of(type.getName()))));
        tests.sort(Comparator.comparing(test -> test.className + "#" + test.id));
        return tests;
    }

    static void run(Class<?> type, String id, Progress progress) {
        String[] sources = id.split("@", 2);
        String[] parts = sources[0].split("#");
        int row = parts.length > 1 ? Integer.parseInt(parts[1]) : 0;
        TestNgSelection selection = new TestNgSelection(type, parts[0], row);
        TestNgTests listener =
                new TestNgTests(selection, row == 0 ? null : parts[0] + "[" + row + "]", progress);

        selection.newRunner(List.of(sources[1].split(",")), listener).run();
        listener.noteDisabled();
    }

    private void noteDisabled() {
        if (selection.found.stream().anyMatch(test -> selection.isWanted(test) && !test.getEnabled())) {
            progress.skipped("it is disabled");
        }
    }

    /** TestNG also starts a test whose data provider has failed, without a row. */
    @Override
    public void onTestStart(ITestResult result) {
        if (selection.isWanted(result.getMethod()) && rowName != null && result.getParameters().length > 0) {
            progress.started(rowName);
        }
    }

    @Override
    public void onTestSuccess(ITestResult result) {
        if (selection.isWanted(result.getMethod())) {
            progress.passed();
        }
    }

    /** TestNG counts a data provider's exception as a skip, which would look like no failure. */
    @Override
    public void onTestSkipped(ITestResult result) {
        Throwable thrown = result.getThrowable();
        boolean lacksRow = selection.isWanted(result.getMethod()) && rowName != null
                && result.getParameters().length == 0;
        if (lacksRow && thrown != null && !(thrown instanceof SkipException)) {
            progress.failed(thrown);
        } else {
            progress.skipped(thrown == null ? null : thrown.getMessage());
        }
    }

    @Override
    public void onTestFailure(ITestResult result) {
        progress.failed(result.getThrowable() == null ? new AssertionError(result.getName() + " failed")
                                                      : result.getThrowable());
    }

    @Override
    public void onConfigurationFailure(ITestResult result) {
        ITestNGMethod step = result.getMethod();
        if (rowName != null
                && (step.isAfterClassConfiguration() || step.isAfterTestConfiguration()
                        || step.isAfterSuiteConfiguration())) {
            progress.invocationsEnded();
        }
        onTestFailure(result);
    }
}
