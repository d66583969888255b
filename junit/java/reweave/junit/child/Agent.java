package reweave.junit.child;

import java.util.List;

/**
 * What the glue tells the agent. The rewriter gives {@link #send} and {@link #fail} their effect, and
 * common/test_report.h lists the messages.
 */
final class Agent {
    private static final Agent INSTANCE = new Agent();

    private Agent() {}

    static void tell(String word, String text) {
        INSTANCE.send(Fields.encode(List.of(word, text)));
    }

    private void send(byte[] message) {}

    /** Makes this the failure of the schedule. In a search it throws, to end the schedule. */
    static void fail(Throwable failure) {}

    /** The agent calls this where a framework begins to time a test. */
    private long timeLimitNanos(Object timer, Object argument) {
        return TimeLimits.nanosOf(timer, argument);
    }
}
