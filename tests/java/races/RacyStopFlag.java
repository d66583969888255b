import java.util.concurrent.atomic.AtomicInteger;

/** A worker sees a plain flag that a later turn sets, so a replay diverges before the write. */
public final class RacyStopFlag {
    private boolean stop;

    public static void main(String[] args) throws InterruptedException {
        RacyStopFlag shared = new RacyStopFlag();
        Gate gate = new Gate();
        AtomicInteger rounds = new AtomicInteger();

        Runnable worker = () -> {
            while (!shared.stop) {
                if (rounds.incrementAndGet() == 1000) {
                    gate.stop();
                }
            }
        };
        Gate.race(worker, () -> {
            gate.awaitArrival();
            shared.stop = true;
            gate.unseenOpen();
        });
        System.out.println("rounds: " + rounds);
    }
}
