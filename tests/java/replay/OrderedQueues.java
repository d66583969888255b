// Threads share a skip list, whose levels are random, and a DelayQueue, whose order is the clock's.
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;

public class OrderedQueues {
    private static final int ROUNDS = 1_000;

    static final class Alarm implements Delayed {
        final long time;
        final int owner;

        Alarm(long time, int owner) {
            this.time = time;
            this.owner = owner;
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(time - System.nanoTime(), TimeUnit.NANOSECONDS);
        }

        @Override
        public int compareTo(Delayed other) {
            return Long.compare(time, ((Alarm) other).time);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        ConcurrentSkipListMap<Integer, Integer> totals = new ConcurrentSkipListMap<>();
        DelayQueue<Alarm> alarms = new DelayQueue<>();
        Workers.race(worker -> {
            long digest = 0;
            for (int round = 0; round < ROUNDS; round++) {
                totals.merge(round % 97, worker, Integer::sum);
                if (round % 20 == 0) {
                    alarms.add(new Alarm(System.nanoTime() + 100_000, worker));
                    digest = 31 * digest + Objects.hashCode(totals.pollFirstEntry()) + alarms.take().owner;
                }
            }
            return digest;
        });
    }
}
