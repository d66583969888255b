package reweave.junit;

/** A test failed under some schedule. The cause is what the test threw, unless it hung. */
public final class ScheduleFailure extends AssertionError {
    private static final long serialVersionUID = 1;

    ScheduleFailure(String message, Throwable cause) {
        super(message, cause);
        // Where the glue stood explains nothing, and tools show the first frames that they find.
        setStackTrace(cause == null ? new StackTraceElement[0] : cause.getStackTrace());
    }
}
