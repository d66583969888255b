// expect: pass
// options: --fail-on-race
// What an initialiser wrote races with no user of its class, even one that is an initialiser too.
public class InitialisersShareATable {
    static class Table {
        static int[] squares = {0, 1, 4};

        static int square(int number) {
            return squares[number];
        }
    }

    static final class Caller { static int four = Table.square(2); }

    static final class Heir extends Table { static int one = squares[1]; }

    public static void main(String[] args) throws InterruptedException {
        Thread caller = new Thread(() -> Table.square(Caller.four / 2));
        Thread heir = new Thread(() -> Table.square(Heir.one));
        caller.start();
        heir.start();
        Table.square(0);
        caller.join();
        heir.join();
    }
}
