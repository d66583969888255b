// expect: exception
// says: the spin has ended
// A spin on a plain field lets the other thread run, although it writes in each round.
public class SpinCountsItsRounds {
    private static boolean done;
    private static long rounds;

    public static void main(String[] args) {
        new Thread(() -> done = true).start();
        while (!done) {
            rounds++;
        }
        throw new AssertionError("the spin has ended");
    }
}
