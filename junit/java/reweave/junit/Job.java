package reweave.junit;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.AnnotatedElement;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import reweave.junit.child.RunTest;
import reweave.junit.child.TestCase;

/** What reweave is to do with a test, from its annotations and the system properties. */
final class Job {
    private static final String MODE = "reweave";
    private static final String OPTION_PREFIX = MODE + ".";
    private static final String SCHEDULE_SUFFIX = ".rws";

    private final Class<?> type;
    private final List<String> options = new ArrayList<>();

    private Job(Class<?> type) {
        this.type = type;
    }

    /** The value of -Dreweave, or "" if this JVM is to ignore it. */
    private static String mode() {
        String mode = RunTest.isRunning() ? "off" : System.getProperty(MODE, "");
        if (!List.of("", "off", "explore", "record").contains(mode) && !mode.endsWith(SCHEDULE_SUFFIX)) {
            throw new IllegalArgumentException(
                    "-Dreweave must be explore, record, off or a .rws file to replay, not '" + mode + "'");
        }
        return mode;
    }

    /** Whether -Dreweave asks for every test. */
    static boolean takesAll() {
        return !mode().isEmpty() && !mode().equals("off");
    }

    static boolean isOff() {
        return mode().equals("off");
    }

    /**
     * Returns null for a test that is to run as usual. {@code places} may bear its annotations, the innermost
     * first, and {@code type} comes after them.
     */
    static Job of(Class<?> type, List<? extends AnnotatedElement> places, boolean isExploredAnyway) {
        List<AnnotatedElement> all = new ArrayList<>(places);
        all.add(type);
        Replay replay = Annotations.find(Replay.class, all);
        Explore explore = Annotations.find(Explore.class, all);
        if (isOff() || (replay == null && explore == null && !isExploredAnyway && !takesAll())) {
            return null;
        }
        Job job = new Job(type);
        if (replay != null || mode().endsWith(SCHEDULE_SUFFIX)) {
            job.options.add(
                    "--replay=" + (mode().endsWith(SCHEDULE_SUFFIX) ? mode() : job.find(replay.value())));
            return job;
        }
        if (mode().equals("record")) {
            job.options.add("--record");
        } else if (explore != null) {
            job.adopt(explore);
        }
        job.adoptProperties();
        return job;
    }

    private String find(String name) {
        if (Files.exists(Path.of(name))) {
            return name;
        }
        try (InputStream in = type.getResourceAsStream(type.getResource(name) != null ? name : "/" + name)) {
            if (in == null) {
                return name;
            }
            Path copy = Command.outputFolder().resolve(Path.of(name).getFileName());
            Files.createDirectories(copy.getParent());
            Files.copy(in, copy, StandardCopyOption.REPLACE_EXISTING);
            return copy.toString();
        } catch (IOException unreadable) {
            throw new UncheckedIOException("cannot copy the schedule " + name, unreadable);
        }
    }

    private void adopt(Explore explore) {
        if (explore.seconds() != 0) {
            options.add("--time=" + BigDecimal.valueOf(explore.seconds()).toPlainString());
        }
        if (explore.schedules() != 0) {
            options.add("--schedules=" + explore.schedules());
        }
        options.addAll(List.of(explore.options()));
    }

    /** -Dreweave.NAME=VALUE stands for --NAME=VALUE, and overrides the annotation. */
    private void adoptProperties() {
        for (String key : new TreeSet<>(System.getProperties().stringPropertyNames())) {
            if (!key.startsWith(OPTION_PREFIX)) {
                continue;
            }
            String name = "--" + key.substring(OPTION_PREFIX.length());
            String value = System.getProperty(key);
            options.removeIf(option -> option.split("=")[0].equals(name));
            if (!value.equals("false")) {
                options.add(value.isEmpty() || value.equals("true") ? name : name + "=" + value);
            }
        }
    }

    /** Gives a result for each invocation of the test, and at least one. */
    List<Result> run(TestCase test, Map<String, String> properties) {
        ClassLoader loader =
                type.getClassLoader() == null ? Job.class.getClassLoader() : type.getClassLoader();
        List<String> arguments = new ArrayList<>(options);
        arguments.addAll(ThisJvm.describe(loader));
        properties.forEach((name, value) -> arguments.add("-J-D" + name + "=" + value));
        return Result.parse(Command.test(test, arguments), loader, mode().endsWith(SCHEDULE_SUFFIX));
    }
}
