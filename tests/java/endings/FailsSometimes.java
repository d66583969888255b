// Fails in half of its runs, in the way that its argument names: exception or exit.
import java.util.Random;

public class FailsSometimes {
    static void work(String way) {
        int ticket = new Random().nextInt();
        System.out.println(ticket);
        if (ticket < 0 && way.equals("exit")) {
            System.exit(7);
        } else if (ticket < 0) {
            throw new IllegalStateException("a negative ticket");
        }
    }

    public static void main(String[] args) {
        new Thread(() -> work(args[0]), "worker").start();
    }
}
