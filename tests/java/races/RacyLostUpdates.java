/** A hundred updates are lost, and only the final sum tells which. No search can find them all. */
public final class RacyLostUpdates {
    private static final int UPDATES = 200;

    private int sum;

    public static void main(String[] args) throws InterruptedException {
        RacyLostUpdates shared = new RacyLostUpdates();
        Gate[] read = new Gate[UPDATES];
        Gate[] written = new Gate[UPDATES];
        for (int i = 0; i < UPDATES; i++) {
            read[i] = new Gate();
            written[i] = new Gate();
        }

        Runnable slow = () -> {
            for (int i = 0; i < UPDATES; i++) {
                int seen = shared.sum;
                read[i].stop();
                shared.sum = 31 * (i % 2 == 0 ? seen : shared.sum) + 1;
                written[i].unseenOpen();
            }
        };
        Gate.race(slow, () -> {
            for (int i = 0; i < UPDATES; i++) {
                read[i].awaitArrival();
                shared.sum += 1000;
                read[i].unseenOpen();
                written[i].unseenWait();
            }
        });
        System.out.println("sum: " + shared.sum);
    }
}
