// expect: exception
// The JVM constructs a Thread of its own on the main thread before main(). If a fresh JVM counted that and a
// searching one did not, their ids and their visits to Thread's sites would differ by one.
public class FailsByThreadId {
    @SuppressWarnings("deprecation")
    public static void main(String[] args) {
        if (new Thread().getId() % 2 == 0) {
            throw new IllegalStateException("the first thread's id is even");
        }
    }
}
