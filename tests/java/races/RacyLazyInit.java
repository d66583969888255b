/** Two threads both find a field unset, and both initialise it. */
public final class RacyLazyInit {
    private Object cached;

    private boolean initialise(Runnable meanwhile) {
        if (cached != null) {
            return false;
        }
        meanwhile.run();
        cached = new Object();
        return true;
    }

    public static void main(String[] args) throws InterruptedException {
        RacyLazyInit shared = new RacyLazyInit();
        Gate gate = new Gate();
        Runnable stop = gate::stop;
        Runnable nothing = () -> {};
        boolean[] initialised = new boolean[2];

        System.out.println("starting");
        Gate.race(() -> initialised[0] = shared.initialise(stop), () -> {
            gate.awaitArrival();
            initialised[1] = shared.initialise(nothing);
            gate.unseenOpen();
        });
        System.out.println("initialised: " + initialised[0] + " " + initialised[1]);
    }
}
