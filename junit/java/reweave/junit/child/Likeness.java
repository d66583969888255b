package reweave.junit.child;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Stands in for an exception that cannot be serialised, with its text, stack and causes. */
final class Likeness extends RuntimeException {
    private static final long serialVersionUID = 1;

    private Likeness(Throwable original, Set<Throwable> seen) {
        super(original.toString(),
                original.getCause() == null || !seen.add(original) ? null
                                                                   : new Likeness(original.getCause(), seen));
        setStackTrace(original.getStackTrace());
    }

    static Throwable of(Throwable original) {
        return new Likeness(original, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    @Override
    public String toString() {
        return getMessage();
    }
}
