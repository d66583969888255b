// Interrupts race with each way of blocking, while the sender looks at its target's state.
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

public class RacingInterrupts {
    private static final StringBuffer LOG = new StringBuffer();

    static synchronized void block(int way) throws InterruptedException {
        switch (way) {
            case 0:
                Thread.sleep(1);
                break;
            case 1:
                RacingInterrupts.class.wait(1);
                break;
            case 2:
                Thread.currentThread().join(1);
                break;
            default:
                LockSupport.parkNanos(300_000);
        }
    }

    static void blockOften() {
        for (int i = 0; i < 200; i++) {
            try {
                block(i % 4);
                LOG.append(Thread.interrupted() ? '+' : '.');
            } catch (InterruptedException e) {
                LOG.append('!');
            }
        }
    }

    public static void main(String[] args) {
        ThreadGroup group = new ThreadGroup("targets");
        Thread target = new Thread(group, RacingInterrupts::blockOften);
        target.start();
        for (int i = 0; target.isAlive(); i++) {
            Runnable interrupt = i % 2 == 0 ? target::interrupt : group::interrupt;
            interrupt.run();
            LOG.append(target.getState().ordinal());
            LockSupport.parkNanos(ThreadLocalRandom.current().nextInt(600_000));
        }
        System.out.println(LOG);
    }
}
