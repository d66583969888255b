package java.lang;

/** What a debugger is told of where replay --break-at stops. It is never thrown. */
public final class ReplayBreakpoint extends Throwable {
    private static final long serialVersionUID = 1;

    private ReplayBreakpoint() {}
}
