package reweave.junit.child;

/** What a framework has reported of one run of a test. Any thread may report. */
final class Progress {
    private boolean hasStarted;
    private boolean isAbsent;
    private boolean hasPassed;
    private String whySkipped;
    private Throwable failure;
    private LinkageError initialisation;

    /** This goes out at once, since the test may never end. */
    synchronized void started(String name) {
        hasStarted = true;
        Agent.tell("started", name);
    }

    /**
     * All the invocations of a test have been offered. If the wanted one was not among them, nothing was
     * meant to run, and a tear-down that minds this is no failure.
     */
    synchronized void invocationsEnded() {
        isAbsent = !hasStarted && failure == null && whySkipped == null;
    }

    /** That is no failure if the framework has no use for the class, as when it is disabled. */
    synchronized void couldNotInitialise(LinkageError error) {
        initialisation = error;
    }

    synchronized void passed() {
        hasPassed = true;
    }

    synchronized void skipped(String reason) {
        whySkipped = reason == null ? "" : reason;
    }

    synchronized void failed(Throwable thrown) {
        if (failure == null) {
            failure = thrown;
        } else if (failure != thrown) {
            failure.addSuppressed(thrown);
        }
    }

    /** Throws the failure, if there was one. */
    synchronized void conclude() throws Throwable {
        if (failure != null && !isAbsent) {
            throw initialisation == null ? failure : initialisation;
        }
        if (hasPassed) {
            Agent.tell("passed", "");
        } else if (whySkipped != null) {
            Agent.tell("skipped", whySkipped);
        } else {
            Agent.tell("absent", "");
        }
    }
}
