// Threads add to every kind of adder while others read and reset them, and a plain field is handed over
// through nothing but a sum.
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;

public class AddersRace {
    private static final int THREADS = 4;
    private static final int ROUNDS = 50_000;

    @SuppressWarnings("serial")
    static final class Doubling extends LongAdder {
        @Override
        public void add(long x) {
            super.add(2 * x);
        }
    }

    public static void main(String[] args) throws Exception {
        LongAdder count = new Doubling();
        LongAdder done = new LongAdder();
        DoubleAdder weight = new DoubleAdder();
        LongAccumulator most = new LongAccumulator(Math::max, 0);
        DoubleAccumulator least = new DoubleAccumulator(Math::min, 0);
        ConcurrentHashMap<Integer, Integer> usesTheProbeToo = new ConcurrentHashMap<>();
        long[] seen = new long[THREADS];
        for (int t = 0; t < THREADS; t++) {
            int self = t;
            new Thread(() -> {
                for (int i = 0; i < ROUNDS; i++) {
                    count.increment();
                    weight.add(1.0 / (i + 1));
                    most.accumulate(i);
                    least.accumulate(-i);
                    usesTheProbeToo.put(self * ROUNDS + i / 10, i);
                    if (i % 1000 == 0) {
                        seen[self] += count.intValue() + (long) weight.sumThenReset() + most.getThenReset();
                    }
                }
                done.increment();
            }).start();
        }
        List<Object> line = new ArrayList<>();
        while (done.sum() < THREADS) {
            Thread.sleep(1);
        }
        if (count.sum() != 2L * THREADS * ROUNDS) {
            throw new AssertionError("lost additions: " + count);
        }
        for (long each : seen) {
            line.add(each);
        }
        System.out.println(line + " " + weight + " " + most + " " + least);
    }
}
