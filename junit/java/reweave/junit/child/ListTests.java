package reweave.junit.child;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Replaces the names of the form CLASS[#METHOD] in a file by the tests that they match. Usage: ListTests
 * FILE.
 */
public final class ListTests {
    /** Something that the user must put right. */
    private static final class Refusal extends Exception {
        private static final long serialVersionUID = 1;

        Refusal(String message) {
            super(message);
        }
    }

    private ListTests() {}

    public static void main(String[] args) throws IOException {
        Path file = Path.of(args[0]);
        Set<List<String>> tests = new LinkedHashSet<>();
        List<String> fields = new ArrayList<>();
        try {
            for (String name : Fields.read(file)) {
                select(name).forEach(test -> tests.add(test.fields()));
            }
            fields.add("");
            tests.forEach(fields::addAll);
        } catch (Refusal refusal) {
            fields.add(refusal.getMessage());
        }
        Fields.write(file, fields);
        // Listing runs some of the user's code, which may have started threads.
        Runtime.getRuntime().halt(0);
    }

    private static List<TestCase> select(String name) throws Refusal {
        String[] parts = name.split("#", 2);
        List<TestCase> all = testsOf(parts[0]);
        List<TestCase> selected = new ArrayList<>();
        Set<String> methods = new LinkedHashSet<>();
        for (TestCase test : all) {
            methods.add(test.method);
            if (parts.length == 1 || parts[1].equals(test.method) || parts[1].equals(test.name)) {
                selected.add(test);
            }
        }
        if (selected.isEmpty()) {
            throw new Refusal("no test matches " + name + "; "
                    + (all.isEmpty()
                                    ? "the class has none for JUnit or TestNG, or that framework is not on the "
                                            + "class path"
                                    : "the class has " + String.join(", ", methods)));
        }
        return selected;
    }

    private static List<TestCase> testsOf(String className) throws Refusal {
        try {
            Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
            List<TestCase> tests = platformTestsOf(type);
            if (isPresent("org.junit.runner.Request")) {
                tests.addAll(JUnit4Tests.list(type));
            }
            if (isPresent("org.testng.annotations.Test")) {
                tests.addAll(TestNgTests.list(type));
            }
            return tests;
        } catch (ClassNotFoundException absent) {
            throw new Refusal("no test matches " + className
                    + ": there is no such class on the class path; give its name with its package");
        } catch (LinkageError | RuntimeException broken) {
            throw new Refusal("cannot list the tests of " + className + ": " + describe(broken));
        }
    }

    private static String describe(Throwable thrown) {
        return thrown.getCause() == null ? thrown.toString() : thrown + ", caused by " + thrown.getCause();
    }

    private static List<TestCase> platformTestsOf(Class<?> type) throws Refusal {
        boolean hasLauncher = isPresent("org.junit.platform.launcher.Launcher");
        if (usesJupiter(type) && !(hasLauncher && isPresent("org.junit.jupiter.engine.JupiterTestEngine"))) {
            throw new Refusal("the tests of " + type.getName() + " need "
                    + (hasLauncher ? "junit-jupiter-engine" : "junit-platform-launcher")
                    + " on the class path, from the same release of JUnit");
        }
        return hasLauncher ? PlatformTests.list(type) : new ArrayList<>();
    }

    private static boolean usesJupiter(Class<?> type) {
        List<AnnotatedElement> elements = new ArrayList<>(List.of(type.getDeclaredClasses()));
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            elements.addAll(List.of(owner.getDeclaredMethods()));
        }
        for (AnnotatedElement element : elements) {
            for (Annotation annotation : element.getAnnotations()) {
                if (annotation.annotationType().getName().startsWith("org.junit.jupiter.")) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean isPresent(String className) {
        return ClassLoader.getSystemResource(className.replace('.', '/') + ".class") != null;
    }
}
