package reweave.junit;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** What the command says of one test, or of one of its invocations. cli/test_suite.c writes it. */
final class Result {
    private static final int FIELDS = 4;

    final String name;
    /** Null unless the test was skipped. */
    final String whySkipped;
    /** Null unless the test failed, or reweave could not run it. */
    final Throwable failure;

    private Result(List<String> fields, ClassLoader loader, boolean skipsUnrelated) {
        String status = fields.get(1);
        String message = fields.get(2);
        name = fields.get(0);
        whySkipped =
                status.equals("skipped") || (status.equals("unrelated") && skipsUnrelated) ? message : null;
        if (status.equals("failed")) {
            failure = new ScheduleFailure(message, deserialise(fields.get(3), loader));
        } else {
            failure =
                    status.equals("passed") || whySkipped != null ? null : new IllegalStateException(message);
        }
    }

    /** A schedule that is for another test is a mistake, unless it is being offered to every test. */
    static List<Result> parse(List<String> fields, ClassLoader loader, boolean skipsUnrelated) {
        List<Result> results = new ArrayList<>();
        for (int i = 0; i + FIELDS <= fields.size(); i += FIELDS) {
            results.add(new Result(fields.subList(i, i + FIELDS), loader, skipsUnrelated));
        }
        return results;
    }

    /** The first that failed; or else one that passed; or else one that was skipped. */
    static Result worst(List<Result> results) {
        Result worst = results.get(0);
        for (Result result : results) {
            if (worst.failure == null && (result.failure != null || result.whySkipped == null)) {
                worst = result;
            }
        }
        return worst;
    }

    void throwFailure() {
        if (failure instanceof Error) {
            throw(Error) failure;
        }
        if (failure != null) {
            throw(RuntimeException) failure;
        }
    }

    /** The bytes come from this test's own JVM, and never from a schedule. */
    private static Throwable deserialise(String text, ClassLoader loader) {
        if (text.isEmpty()) {
            return null;
        }
        try (ObjectInputStream in =
                        new ObjectInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(text))) {
                            @Override
                            protected Class<?> resolveClass(ObjectStreamClass type)
                                    throws IOException, ClassNotFoundException {
                                try {
                                    return Class.forName(type.getName(), false, loader);
                                } catch (ClassNotFoundException primitive) {
                                    return super.resolveClass(type);
                                }
                            }
                        }) {
            return (Throwable) in.readObject();
        } catch (IOException | ClassNotFoundException | RuntimeException unreadable) {
            // The message and the output still describe it.
            return null;
        }
    }
}
