// Threads meet in an Exchanger, a Phaser and queues that hand items over directly.
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Exchanger;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

public class HandOffs {
    private static final int ROUNDS = 50;

    public static void main(String[] args) throws InterruptedException {
        Exchanger<Integer> exchanger = new Exchanger<>();
        Phaser phaser = new Phaser(Workers.COUNT);
        List<BlockingQueue<Integer>> queues =
                List.of(new SynchronousQueue<>(), new SynchronousQueue<>(true), new LinkedTransferQueue<>());
        Workers.race(worker -> {
            long digest = 0;
            for (int round = 0; round < ROUNDS; round++) {
                for (BlockingQueue<Integer> queue : queues) {
                    if (worker % 2 == 0) {
                        queue.put(worker);
                    } else {
                        digest = 31 * digest + queue.take();
                    }
                }
                phaser.arriveAndAwaitAdvance();
                try {
                    digest = 31 * digest + exchanger.exchange(worker, 50, TimeUnit.MICROSECONDS);
                } catch (TimeoutException e) {
                    digest++;
                }
            }
            return digest;
        });
    }
}
