// expect: exception
// Another thread can run between a thread's last write and its exit.
public class SeenBeforeExit {
    private static volatile boolean closed;

    public static void main(String[] args) {
        new Thread(() -> { assert !closed; }).start();
        closed = true;
        System.exit(0);
    }
}
