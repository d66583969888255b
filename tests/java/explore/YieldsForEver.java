// expect: livelock
// says: "waiter"
// The flag is set only if the setter comes first; otherwise the waiter spins for ever.
public class YieldsForEver {
    private static volatile boolean started;
    private static volatile boolean released;

    public static void main(String[] args) throws InterruptedException {
        Thread waiter = new Thread(() -> {
            started = true;
            while (!released) {
                Thread.yield();
            }
        }, "waiter");
        waiter.start();
        if (!started) {
            released = true;
        }
        waiter.join();
    }
}
