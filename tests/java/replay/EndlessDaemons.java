// The JVM ends while daemon threads spin with events and without them, sleep, and run a timer.
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.locks.LockSupport;

public class EndlessDaemons {
    private static volatile long count;

    static void forEver(Runnable step) {
        Thread daemon = new Thread(() -> {
            while (true) {
                step.run();
            }
        });
        daemon.setDaemon(true);
        daemon.start();
    }

    public static void main(String[] args) throws InterruptedException {
        forEver(() -> count++);
        forEver(() -> {});
        forEver(() -> LockSupport.parkNanos(1_000_000));
        TimerTask reset = new TimerTask() {
            @Override
            public void run() {
                count /= 2;
            }
        };
        new Timer(true).schedule(reset, 0, 1);
        Thread.sleep(30);
        System.out.println(count);
    }
}
