package reweave.junit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import reweave.junit.child.Fields;
import reweave.junit.child.TestCase;

/** Runs the reweave command that this jar carries. {@code java -jar reweave-junit.jar ARGS} does so too. */
public final class Command {
    /** The JVM's arguments include these already. */
    private static final List<String> OPTION_VARIABLES =
            List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

    private Command() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        System.exit(await(builder(List.of(args)).inheritIO().start()));
    }

    private static ProcessBuilder builder(List<String> arguments) throws IOException {
        List<String> words = new ArrayList<>(arguments);
        words.add(0, NativeParts.command().toString());
        return new ProcessBuilder(words);
    }

    /** The command must not outlive this JVM, nor a test that was interrupted. */
    private static int await(Process process) throws InterruptedException {
        Thread ender = new Thread(process::destroy, "reweave ender");
        Runtime.getRuntime().addShutdownHook(ender);
        try {
            return process.waitFor();
        } finally {
            process.destroy();
            Runtime.getRuntime().removeShutdownHook(ender);
        }
    }

    /** Where the build tool keeps what it makes, so that CI finds schedules and cleaning removes them. */
    static Path outputFolder() {
        boolean isGradle = System.getProperty("org.gradle.test.worker") != null
                || (!Files.isDirectory(Path.of("target")) && Files.isDirectory(Path.of("build")));
        return Path.of(isGradle ? "build" : "target", "reweave");
    }

    /** Runs {@code reweave test}, and returns the fields of its results. */
    static List<String> test(TestCase test, List<String> options) {
        try {
            Path exchange = Files.createTempFile("reweave", ".tests");
            Path log = Files.createTempFile("reweave", ".log");
            try {
                return test(test, options, exchange, log);
            } finally {
                Files.delete(exchange);
                Files.delete(log);
            }
        } catch (IOException trouble) {
            throw new UncheckedIOException("cannot run reweave: " + trouble.getMessage(), trouble);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while reweave was running the test", interrupted);
        }
    }

    private static List<String> test(TestCase test, List<String> options, Path exchange, Path log)
            throws IOException, InterruptedException {
        List<String> request = new ArrayList<>(List.of(outputFolder() + "/"));
        request.addAll(test.fields());
        Fields.write(exchange, request);

        List<String> arguments = new ArrayList<>(List.of("test", "--glue=" + exchange, test.fields().get(1)));
        arguments.addAll(options);
        ProcessBuilder builder = builder(arguments).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().keySet().removeAll(OPTION_VARIABLES);
        Process process = builder.start();
        process.getOutputStream().close();
        int status = await(process);

        String said = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        List<String> results = Fields.read(exchange);
        System.err.print(said);
        if (results.isEmpty() || results.equals(request)) {
            throw new IllegalStateException(
                    "reweave could not run the test (exit status " + status + ")\n" + said);
        }
        return results;
    }
}
