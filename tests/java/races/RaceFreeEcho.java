/** Has no race, but prints what its environment says, and so can be made to diverge. */
public final class RaceFreeEcho {
    private int count;

    private synchronized void add() {
        count++;
    }

    public static void main(String[] args) throws InterruptedException {
        RaceFreeEcho shared = new RaceFreeEcho();

        Gate.race(shared::add, shared::add);
        System.out.println(System.getenv("GATE_OPEN"));
    }
}
