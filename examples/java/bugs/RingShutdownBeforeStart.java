// expect: exception
// needs: sync
// jars: disruptor.jar
// Disruptor.shutdown() spins until running consumers have caught up, but skips any consumer whose
// thread has not got going yet. Events published before such a shutdown are never handled.
import com.lmax.disruptor.EventHandler;
import com.lmax.disruptor.LifecycleAware;
import com.lmax.disruptor.dsl.Disruptor;
import com.lmax.disruptor.util.DaemonThreadFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

public class RingShutdownBeforeStart {
    private static final int EVENTS = 4;

    static final class Entry { String text; }

    static final class Journal implements EventHandler<Entry>, LifecycleAware {
        final CountDownLatch started = new CountDownLatch(1);
        final AtomicInteger written = new AtomicInteger();

        @Override
        public void onStart() {
            started.countDown();
        }

        @Override
        public void onEvent(Entry entry, long sequence, boolean endOfBatch) {
            if (!entry.text.isEmpty()) {
                written.incrementAndGet();
            }
        }

        @Override
        public void onShutdown() {}
    }

    public static void main(String[] args) throws InterruptedException {
        boolean fixed = args.length > 0 && args[0].equals("fixed");
        Journal journal = new Journal();
        Disruptor<Entry> disruptor = new Disruptor<>(Entry::new, 8, DaemonThreadFactory.INSTANCE);
        disruptor.handleEventsWith(journal);
        disruptor.start();
        if (fixed) {
            journal.started.await();
        }
        for (int i = 0; i < EVENTS; i++) {
            disruptor.publishEvent((entry, sequence) -> entry.text = "entry " + sequence);
        }
        disruptor.shutdown();
        int written = journal.written.get();
        if (written != EVENTS) {
            throw new AssertionError("wrote " + written + " of " + EVENTS + " entries");
        }
    }
}
