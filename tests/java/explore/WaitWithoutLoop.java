// expect: exception
// says: wakes spuriously
// A wait under `if` is right unless it wakes for no reason.
public class WaitWithoutLoop {
    private static boolean ready;

    public static void main(String[] args) throws InterruptedException {
        Object lock = new Object();
        new Thread(() -> {
            synchronized (lock) {
                ready = true;
                lock.notify();
    }
}).start();
synchronized (lock) {
    if (!ready) {
        lock.wait();
    }
    assert ready : "woke too early";
}
}
}
