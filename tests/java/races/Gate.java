/**
 * Makes a race come out against the order of the recorded turns, every time.
 *
 * <p>One thread stops in the middle of a turn until another, whose turn is later, lets it go on. The
 * recording excludes the methods named {@code unseen*}, so it knows nothing of that wait. A replay runs
 * with GATE_OPEN in its environment, and so does not wait.
 */
final class Gate {
    private volatile boolean isReached;
    private volatile boolean isOpen = System.getenv("GATE_OPEN") != null;

    void stop() {
        isReached = true;
        unseenWait();
    }

    void awaitArrival() {
        while (!isReached) {
            Thread.yield();
        }
    }

    void unseenWait() {
        while (!isOpen) {
            Thread.onSpinWait();
        }
    }

    void unseenOpen() {
        isOpen = true;
    }

    /** Runs both at once, and waits for them. */
    static void race(Runnable one, Runnable other) throws InterruptedException {
        Thread first = new Thread(one, "first");
        Thread second = new Thread(other, "second");
        first.start();
        second.start();
        first.join();
        second.join();
    }
}
