/** A thread spins on a plain flag, with no event in its loop, until a later turn sets it. */
public final class RacySpin {
    private boolean isReady;

    public static void main(String[] args) throws InterruptedException {
        RacySpin shared = new RacySpin();
        Gate gate = new Gate();

        Runnable spinner = () -> {
            gate.stop();
            while (!shared.isReady) {
            }
            System.out.println("ready");
        };
        Gate.race(spinner, () -> {
            gate.awaitArrival();
            shared.isReady = true;
            gate.unseenOpen();
        });
    }
}
