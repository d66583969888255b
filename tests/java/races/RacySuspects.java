import java.util.ArrayDeque;

/** Races that happen thousands of times, and that this class's own code gives away. */
public final class RacySuspects {
    private static final int ROUNDS = 20_000;

    private static int rounds;

    private final ArrayDeque<Integer> queue = new ArrayDeque<>();
    private int last;

    private synchronized void change(int round) {
        last = round;
        if (queue.poll() == null) {
            queue.add(round);
        }
    }

    private void work() {
        long seen = 0;
        for (int round = 0; round < ROUNDS; round++) {
            change(round);
            seen = 31 * seen + (queue.isEmpty() ? last : -last);
            rounds++;
        }
        System.out.println(seen);
    }

    public static void main(String[] args) throws InterruptedException {
        RacySuspects shared = new RacySuspects();

        Gate.race(shared::work, shared::work);
        System.out.println(rounds);
    }
}
