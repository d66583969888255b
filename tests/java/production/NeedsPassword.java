// Prints the length of a password, and with an argument loses an update, for a search to find.
public class NeedsPassword {
    private static volatile int count;

    public static void main(String[] args) throws InterruptedException {
        System.out.println(System.getProperty("db.password").length());
        if (args.length > 0) {
            Thread other = new Thread(() -> count++);
            other.start();
            count++;
            other.join();
            assert count == 2;
        }
    }
}
