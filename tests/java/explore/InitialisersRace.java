// expect: exception
// says: two classes have one id
// The initialisers of two classes race for a counter.
public class InitialisersRace {
    private static int next;

    static final class Circle { static final int ID = next++; }

    static final class Square { static final int ID = next++; }

    public static void main(String[] args) throws InterruptedException {
        Thread other = new Thread(() -> Integer.signum(Circle.ID));
        other.start();
        int square = Square.ID;
        other.join();
        assert Circle.ID != square : "two classes have one id";
    }
}
