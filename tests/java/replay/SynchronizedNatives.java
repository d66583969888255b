// Threads take turns in synchronized native methods, which have no library and so leave by an exception.
import java.util.List;

public class SynchronizedNatives {
    private static int calls;

    static synchronized native void shared();

    synchronized native long own(long argument);

    static synchronized int call(Runnable method) {
        try {
            method.run();
            throw new AssertionError("a native method was found");
        } catch (UnsatisfiedLinkError e) {
            return calls++;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        SynchronizedNatives object = new SynchronizedNatives();
        Workers.race(worker -> List.of(call(SynchronizedNatives::shared), call(() -> object.own(worker))));
    }
}
