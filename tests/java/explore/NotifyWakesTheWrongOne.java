// expect: deadlock
// options: --no-spurious-wakeups
// says: waits to be notified
// One notify for two different conditions works only if it happens to wake the longest waiter.
public class NotifyWakesTheWrongOne {
    private static final Object LOCK = new Object();
    private static int turn;

    private static Thread awaitTurn(int mine) throws InterruptedException {
        Thread thread = new Thread(() -> {
            synchronized (LOCK) {
                try {
                    while (turn != mine) {
                        LOCK.wait();
    }
}
catch (InterruptedException e) {
    throw new AssertionError(e);
}
turn++;
LOCK.notify();
}
});
thread.start();
while (thread.getState() != Thread.State.WAITING) {
    Thread.sleep(1);
}
return thread;
}

public static void main(String[] args) throws InterruptedException {
    awaitTurn(1);
    awaitTurn(2);
    synchronized (LOCK) {
        turn = 1;
        LOCK.notify();
    }
}
}
