package reweave.junit.child;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.testng.ITestNGListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;
import org.testng.annotations.Test;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlInclude;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Lists and runs TestNG tests. An id is a method's name, and then perhaps #N for one row of its data. */
public final class TestNgTests extends TestListenerAdapter {
    private static final String ANNOTATIONS = "org.testng.annotations.";

    private final String method;
    private final String name;
    private final Progress progress;

    private TestNgTests(String method, String name, Progress progress) {
        this.method = method;
        this.name = name;
        this.progress = progress;
    }

    /** {@code row} counts from 1, and is 0 for all the rows, if the method has any. */
    public static TestCase caseOf(Class<?> type, Method method, int row) {
        Test test = annotationOf(method);
        String id = TestCase.escape(method.getName());
        if (test != null && !test.dataProvider().isEmpty()) {
            id += "#" + (row == 0 ? TestCase.EACH : Integer.toString(row));
        }
        return new TestCase(TestCase.TESTNG, type.getName(), id, method.getName(), method.getName());
    }

    static long timeLimitMillis(Object method) {
        ITestNGMethod timed = (ITestNGMethod) method;
        return timed.getTimeOut() > 0 ? timed.getTimeOut() : timed.getInvocationTimeOut();
    }

    /** On a class, the annotation makes a test of each public method that has no other role. */
    private static Test annotationOf(Method method) {
        if (method.isAnnotationPresent(Test.class)) {
            return method.getAnnotation(Test.class);
        }
        for (Annotation annotation : method.getAnnotations()) {
            if (annotation.annotationType().getName().startsWith(ANNOTATIONS)
                    && !annotation.annotationType().getSimpleName().equals("Parameters")) {
                return null;
            }
        }
        if (!Modifier.isPublic(method.getModifiers()) || Modifier.isStatic(method.getModifiers())
                || method.getReturnType() != void.class) {
            return null;
        }
        for (Class<?> owner = method.getDeclaringClass(); owner != null; owner = owner.getSuperclass()) {
            if (owner.isAnnotationPresent(Test.class)) {
                return owner.getAnnotation(Test.class);
            }
        }
        return null;
    }

    private static List<Method> testMethods(Class<?> type) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (!method.isSynthetic() && annotationOf(method) != null) {
                    methods.add(method);
                }
            }
        }
        methods.sort(Comparator.comparing(Method::getName));
        return methods;
    }

    static List<TestCase> list(Class<?> type) {
        List<TestCase> tests = new ArrayList<>();
        if (!Modifier.isAbstract(type.getModifiers())) {
            testMethods(type).forEach(method -> tests.add(caseOf(type, method, 0)));
        }
        return tests;
    }

    private static boolean dependsOn(Test test, Method other) {
        String qualified = other.getDeclaringClass().getName() + "." + other.getName();
        return Stream.of(test.dependsOnMethods())
                       .anyMatch(wanted -> other.getName().matches(wanted) || qualified.matches(wanted))
                || Stream.of(test.dependsOnGroups())
                           .anyMatch(wanted
                                   -> Arrays.stream(annotationOf(other).groups())
                                              .anyMatch(g -> g.matches(wanted)));
    }

    /** TestNG refuses to run a test without those that it depends on. */
    private static void addWithDependencies(String name, List<Method> all, Set<String> names) {
        if (!names.add(name)) {
            return;
        }
        for (Method method : all) {
            for (Method other : method.getName().equals(name) ? all : List.<Method>of()) {
                if (dependsOn(annotationOf(method), other)) {
                    addWithDependencies(other.getName(), all, names);
                }
            }
        }
    }

    private static TestNG prepare(Class<?> type, String method, List<Integer> rows) {
        Set<String> names = new LinkedHashSet<>();
        addWithDependencies(method, testMethods(type), names);
        XmlSuite suite = new XmlSuite();
        XmlClass selection = new XmlClass(type);
        for (String name : names) {
            selection.getIncludedMethods().add(
                    new XmlInclude(name, new ArrayList<>(name.equals(method) ? rows : List.of()), 0));
        }
        new XmlTest(suite).getXmlClasses().add(selection);

        TestNG testng = new TestNG(false);
        testng.setVerbose(0);
        testng.setXmlSuites(new ArrayList<>(List.of(suite)));
        return testng;
    }

    private static boolean isDisabled(Class<?> type, String name) {
        return testMethods(type).stream().anyMatch(
                m -> m.getName().equals(name) && !annotationOf(m).enabled());
    }

    static void run(Class<?> type, String id, Progress progress) {
        String[] parts = id.split("#");
        if (isDisabled(type, parts[0])) {
            progress.skipped("it is disabled");
            return;
        }
        boolean hasRow = parts.length > 1;
        TestNG testng = prepare(type, parts[0], hasRow ? List.of(Integer.parseInt(parts[1]) - 1) : List.of());
        ITestNGListener listener =
                new TestNgTests(parts[0], hasRow ? parts[0] + "[" + parts[1] + "]" : id, progress);
        testng.addListener(listener);
        testng.run();
    }

    private boolean isWanted(ITestResult result) {
        return result.getMethod().getMethodName().equals(method);
    }

    /** TestNG also starts a test whose data provider has failed, without a row. */
    @Override
    public void onTestStart(ITestResult result) {
        if (isWanted(result) && result.getParameters().length > 0) {
            progress.started(name);
        }
    }

    @Override
    public void onTestSuccess(ITestResult result) {
        if (isWanted(result)) {
            progress.passed();
        }
    }

    @Override
    public void onTestSkipped(ITestResult result) {
        Throwable thrown = result.getThrowable();
        if (thrown == null || thrown instanceof org.testng.SkipException || !isFromDataProvider(result)) {
            progress.skipped(thrown == null ? null : thrown.getMessage());
        } else {
            progress.failed(thrown);
        }
    }

    /** TestNG counts a data provider's exception as a skip, which would look like no failure. */
    private boolean isFromDataProvider(ITestResult result) {
        return isWanted(result) && !name.equals(method) && result.getParameters().length == 0;
    }

    @Override
    public void onTestFailure(ITestResult result) {
        progress.failed(result.getThrowable() == null ? new AssertionError(result.getName() + " failed")
                                                      : result.getThrowable());
    }

    @Override
    public void onConfigurationFailure(ITestResult result) {
        ITestNGMethod step = result.getMethod();
        if (!name.equals(method)
                && (step.isAfterClassConfiguration() || step.isAfterTestConfiguration()
                        || step.isAfterSuiteConfiguration())) {
            progress.invocationsEnded();
        }
        onTestFailure(result);
    }
}
