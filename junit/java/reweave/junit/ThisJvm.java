package reweave.junit;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Describes this JVM as options of {@code reweave test}, so that a test's own JVMs are like it. */
final class ThisJvm {
    /** Debuggers, and what only the IDE's or the build tool's own runner can use. */
    private static final Pattern OWN_OPTION = Pattern.compile("(?s)-agentlib:jdwp.*|-Xrunjdwp.*|-Xdebug"
            + "|-agentpath:.*libreweave.*|-javaagent:.*(idea_rt|debugger-agent|javaagent-shaded)\\.jar.*"
            + "|-Djava.security.manager=worker.org.gradle.*|-Dcom.sun.management.jmxremote.*");

    /** Those that each JVM sets for itself, and the runner's own. */
    private static final Pattern OWN_PROPERTY = Pattern.compile(
            "(sun|os|native|stdin|stdout|stderr|surefire|idea|org.gradle|jdk.module|reweave)\\..*|reweave"
            + "|java\\.(vm|specification|runtime|class|vendor|version|home|library.path|awt.\\w*env).*"
            + "|user\\.(dir|home|name)|\\w+\\.separator|file.encoding|jdk.debug"
            + "|awt.toolkit|java.awt.printerjob|localRepository|test");

    /** Build tools keep these off the test's class path if they supply them themselves. */
    private static final List<String> RUNNER_CLASSES = List.of("org.junit.platform.launcher.Launcher",
            "org.junit.platform.engine.TestEngine", "org.junit.platform.commons.JUnitException",
            "org.opentest4j.TestAbortedException", "org.apiguardian.api.API",
            "org.junit.jupiter.engine.JupiterTestEngine", "org.junit.vintage.engine.VintageTestEngine",
            "org.junit.support.testng.engine.TestNGTestEngine", ThisJvm.class.getName());

    private static volatile Properties beforeTests;

    private ThisJvm() {}

    /** What tests and their set-up do to the system properties after this, they do again in the child. */
    static void rememberProperties() {
        beforeTests = (Properties) System.getProperties().clone();
    }

    static List<String> describe(ClassLoader loader) {
        List<String> words = new ArrayList<>();
        Set<String> given = new TreeSet<>();
        words.add("--java=" + Path.of(System.getProperty("java.home"), "bin", "java"));
        words.add("--class-path=" + String.join(File.pathSeparator, classPath(loader)));
        for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
            String property = option.startsWith("-D") ? option.substring(2).split("=")[0] : "";
            if (!OWN_OPTION.matcher(option).matches()
                    && !property.matches("(reweave|jdk.module|org.gradle).*")) {
                words.add("-J" + option);
            }
            given.add(property);
        }
        Properties properties = beforeTests == null ? System.getProperties() : beforeTests;
        for (String name : new TreeSet<>(properties.stringPropertyNames())) {
            if (!given.contains(name) && !OWN_PROPERTY.matcher(name).matches()) {
                words.add("-J-D" + name + "=" + properties.getProperty(name));
            }
        }
        return words;
    }

    private static Set<String> classPath(ClassLoader loader) {
        List<String> entries = new ArrayList<>();
        for (ClassLoader next = loader; next != null; next = next.getParent()) {
            if (next instanceof URLClassLoader) {
                List<String> own = new ArrayList<>();
                for (URL url : ((URLClassLoader) next).getURLs()) {
                    own.add(pathOf(url).toString());
                }
                entries.addAll(0, own);
            }
        }
        entries.addAll(List.of(System.getProperty("java.class.path", "").split(File.pathSeparator)));
        for (String name : RUNNER_CLASSES) {
            try {
                Class<?> type = Class.forName(name, false, loader);
                if (!type.getModule().isNamed()) {
                    entries.add(sourceOf(type).toString());
                }
            } catch (ClassNotFoundException | LinkageError unused) {
                // The test has another framework.
            }
        }
        // A schedule that named the runner's jars, some of which are temporary, would need them to replay.
        entries.removeIf(entry
                -> entry.isEmpty() || !Files.exists(Path.of(entry))
                        || entry.matches(".*/(gradle-worker|surefirebooter[^/]*|idea_rt|junit5?-rt)\\.jar"));
        return new LinkedHashSet<>(entries);
    }

    static Path sourceOf(Class<?> type) {
        return pathOf(type.getProtectionDomain().getCodeSource().getLocation());
    }

    private static Path pathOf(URL url) {
        try {
            return Path.of(url.toURI());
        } catch (URISyntaxException unescaped) {
            return Path.of(url.getPath());
        }
    }
}
