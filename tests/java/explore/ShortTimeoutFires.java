// expect: exit
// A timeout of 100 ms can fire although the other thread could run.
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

public class ShortTimeoutFires {
    public static void main(String[] args) throws InterruptedException {
        CountDownLatch done = new CountDownLatch(1);
        new Thread(done::countDown).start();
        System.exit(done.await(100, TimeUnit.MILLISECONDS) ? 0 : 7);
    }
}
