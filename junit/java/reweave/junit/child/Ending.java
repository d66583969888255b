package reweave.junit.child;

import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** How a test's JVM ends. As under any test runner, threads that the test has left behind do not matter. */
final class Ending implements Thread.UncaughtExceptionHandler, Runnable {
    private static final boolean IGNORES_UNCAUGHT = Boolean.getBoolean("reweave.child.ignore-uncaught");
    private static final boolean IS_COVERED = Boolean.getBoolean("reweave.child.covered");
    private static final String RUNNER_CLASSES = "(java|jdk|junit|org.junit|org.testng|reweave.junit)\\..*";

    private Ending() {}

    static void watch() {
        Ending ending = new Ending();
        if (!IGNORES_UNCAUGHT) {
            Thread.setDefaultUncaughtExceptionHandler(ending);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(ending, "reweave exit"));
    }

    /** Only an exception that none of the test's own handlers has taken gets here. */
    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        if (!thrown.getClass().getName().equals("java.lang.ThreadDeath")) {
            fail(thrown);
        }
    }

    @Override
    public void run() {
        fail(new AssertionError("System.exit was called before the test had ended"));
    }

    static void pass() {
        halt(0);
    }

    static void fail(Throwable failure) {
        Agent.fail(failure);
        publish(failure);
        halt(1);
    }

    private static void halt(int status) {
        dumpCoverage();
        Runtime.getRuntime().halt(status);
    }

    /** JaCoCo does this in a shutdown hook, which halting skips. */
    private static void dumpCoverage() {
        if (!IS_COVERED) {
            return;
        }
        try {
            Object agent = Class.forName("org.jacoco.agent.rt.RT").getMethod("getAgent").invoke(null);
            Class.forName("org.jacoco.agent.rt.IAgent").getMethod("dump", boolean.class).invoke(agent, false);
        } catch (ReflectiveOperationException refused) {
            refused.printStackTrace();
        }
    }

    /** The test may have replaced System.err, or another thread may hold its lock. */
    private static void publish(Throwable failure) {
        PrintStream errors = new PrintStream(new FileOutputStream(FileDescriptor.err));
        String serialised = serialise(failure);
        Agent.tell("failed", serialised.isEmpty() ? serialise(Likeness.of(failure)) : serialised);
        trim(failure, Collections.newSetFromMap(new IdentityHashMap<>()));
        errors.print("Exception in thread \"" + Thread.currentThread().getName() + "\" ");
        failure.printStackTrace(errors);
    }

    /** Drops the frames below the outermost of the test's own, which only say how a framework calls it. */
    private static void trim(Throwable thrown, Set<Throwable> seen) {
        if (thrown == null || !seen.add(thrown)) {
            return;
        }
        StackTraceElement[] frames = thrown.getStackTrace();
        int kept = frames.length;
        while (kept > 0 && frames[kept - 1].getClassName().matches(RUNNER_CLASSES)) {
            kept--;
        }
        thrown.setStackTrace(kept == 0 ? frames : Arrays.copyOf(frames, kept));
        trim(thrown.getCause(), seen);
        for (Throwable other : thrown.getSuppressed()) {
            trim(other, seen);
        }
    }

    /** Returns an empty text if it holds something that cannot be serialised. */
    private static String serialise(Throwable failure) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(failure);
        } catch (IOException | RuntimeException unserialisable) {
            return "";
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }
}
