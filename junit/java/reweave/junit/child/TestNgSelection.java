package reweave.junit.child;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestNGListener;
import org.testng.ITestNGMethod;
import org.testng.TestNG;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Lets TestNG find the tests of some classes by its own rules, and then run only one of them. */
final class TestNgSelection implements IMethodInterceptor {
    /** All the tests that TestNG has found, disabled ones too. */
    final Set<ITestNGMethod> found = new LinkedHashSet<>();

    private final Class<?> type;
    private final String name;
    private final int row;

    /** With a null name, nothing is selected. {@code row} counts from 1, and is 0 for all of them. */
    TestNgSelection(Class<?> type, String name, int row) {
        this.type = type;
        this.name = name;
        this.row = row;
    }

    TestNG newRunner(List<String> classNames, ITestNGListener listener) {
        XmlSuite suite = new XmlSuite();
        XmlTest test = new XmlTest(suite);
        classNames.forEach(className -> test.getXmlClasses().add(new XmlClass(className)));

        TestNG runner = new TestNG(false);
        runner.setVerbose(0);
        runner.setXmlSuites(new ArrayList<>(List.of(suite)));
        runner.addListener((ITestNGListener) this);
        runner.addListener(listener);
        return runner;
    }

    boolean isWanted(ITestNGMethod method) {
        return method.getMethodName().equals(name) && TestNgTests.classOf(method) == type;
    }

    @Override
    public List<IMethodInstance> intercept(List<IMethodInstance> all, ITestContext context) {
        Set<IMethodInstance> selected = new LinkedHashSet<>();
        for (IMethodInstance instance : all) {
            found.add(instance.getMethod());
            if (isWanted(instance.getMethod())) {
                instance.getMethod().setInvocationNumbers(
                        new ArrayList<>(row == 0 ? List.of() : List.of(row - 1)));
                addWithDependencies(instance, all, selected);
            }
        }
        context.getExcludedMethods().stream().filter(ITestNGMethod::isTest).forEach(found::add);
        return new ArrayList<>(selected);
    }

    /** TestNG refuses to run a test without those that it depends on. */
    private static void addWithDependencies(
            IMethodInstance instance, List<IMethodInstance> all, Set<IMethodInstance> selected) {
        if (selected.add(instance)) {
            for (IMethodInstance other : all) {
                if (dependsOn(instance.getMethod(), other.getMethod())) {
                    addWithDependencies(other, all, selected);
                }
            }
        }
    }

    /** A method's name may come with that of any class which has or inherits it. */
    private static boolean dependsOn(ITestNGMethod method, ITestNGMethod other) {
        for (String wanted : method.getMethodsDependedUpon()) {
            String qualified = other.getRealClass().getName() + "." + other.getMethodName();
            if (wanted.endsWith("." + other.getMethodName()) || qualified.matches(wanted.replace("$", "\\$"))
                    || other.getMethodName().matches(wanted)) {
                return true;
            }
        }
        return Stream.of(method.getGroupsDependedUpon())
                .anyMatch(wanted -> Stream.of(other.getGroups()).anyMatch(group -> group.matches(wanted)));
    }
}
