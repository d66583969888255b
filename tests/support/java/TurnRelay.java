// Three threads take strict turns, so that any schedule of it has a hand-off for each.
// The argument is the number of turns. Prints a line now and then.
import java.util.concurrent.Semaphore;

public class TurnRelay {
    static final int RUNNERS = 3;
    static final int TURNS_PER_LINE = 1000;

    public static void main(String[] args) throws InterruptedException {
        int turns = Integer.parseInt(args[0]);
        Semaphore[] batons = new Semaphore[RUNNERS];
        Thread[] runners = new Thread[RUNNERS];

        for (int i = 0; i < RUNNERS; i++) {
            int first = i;
            batons[i] = new Semaphore(0);
            runners[i] = new Thread(() -> run(batons, first, turns), "runner");
        }
        for (Thread runner : runners) runner.start();
        batons[0].release();
        for (Thread runner : runners) runner.join();
    }

    static void run(Semaphore[] batons, int first, int turns) {
        for (int turn = first; turn < turns; turn += RUNNERS) {
            batons[first].acquireUninterruptibly();
            if (turn % TURNS_PER_LINE == 0)
                System.out.println(turn);
            batons[(first + 1) % RUNNERS].release();
        }
    }
}
