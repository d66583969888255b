import java.util.concurrent.atomic.AtomicInteger;

/** A plain flag is set in an early turn, but only after a worker has read it hundreds of times. */
public final class RacyLateFlag {
    private static final int ROUNDS = 500;

    private boolean stop;

    public static void main(String[] args) throws InterruptedException {
        RacyLateFlag shared = new RacyLateFlag();
        Gate before = new Gate();
        Gate after = new Gate();
        AtomicInteger rounds = new AtomicInteger();

        Runnable worker = () -> {
            before.awaitArrival();
            while (!shared.stop) {
                if (rounds.incrementAndGet() == ROUNDS) {
                    before.unseenOpen();
                    after.unseenWait();
                }
            }
        };
        Gate.race(worker, () -> {
            before.stop();
            shared.stop = true;
            after.unseenOpen();
        });
        System.out.println("rounds: " + rounds);
    }
}
