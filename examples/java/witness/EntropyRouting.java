// Workers pick which lock to take from the clock, ThreadLocalRandom, an unseeded Random and the
// iteration order of a HashSet keyed by identity hash, so these inputs steer the synchronisation.
// Prints one digest per source of entropy.
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

public class EntropyRouting {
    private static final int LANES = 5;
    private static final int STEPS = 400;

    static final class Lane {
        private long order;

        synchronized void visit(int worker) {
            order = order * 1_000_003 + worker;
        }
    }

    /** Deliberately has no hashCode or equals. */
    static final class Parcel {
        final int lane;

        Parcel(int lane) {
            this.lane = lane;
        }
    }

    interface Route {
        void visit(int lane);
    }

    static long run(Consumer<Route> strategy) throws InterruptedException {
        Lane[] lanes = new Lane[LANES];
        for (int i = 0; i < LANES; i++) {
            lanes[i] = new Lane();
        }
        long[] choices = new long[4];
        Thread[] workers = new Thread[choices.length];
        for (int w = 0; w < workers.length; w++) {
            int id = w;
            workers[w] = new Thread(() -> strategy.accept(lane -> {
                choices[id] = choices[id] * 31 + lane;
                lanes[lane].visit(id + 1);
            }));
            workers[w].start();
        }
        long digest = 0;
        for (int w = 0; w < workers.length; w++) {
            workers[w].join();
            digest = digest * 1_000_003 + choices[w];
        }
        for (Lane lane : lanes) {
            digest = digest * 1_000_003 + lane.order;
        }
        return digest;
    }

    public static void main(String[] args) throws InterruptedException {
        long clock = run(route -> {
            long deadline = System.nanoTime() + 2_000_000;
            for (int i = 0; i < 10 * STEPS && System.nanoTime() - deadline < 0; i++) {
                route.visit(Math.floorMod(System.nanoTime() >> 7, LANES));
            }
        });
        long threadLocal = run(route -> {
            for (int i = ThreadLocalRandom.current().nextInt(STEPS); i >= 0; i--) {
                route.visit(ThreadLocalRandom.current().nextInt(LANES));
            }
        });
        long unseeded = run(route -> {
            Random random = new Random();
            for (int i = random.nextInt(STEPS); i >= 0; i--) {
                route.visit(random.nextInt(LANES));
            }
        });
        Parcel[] shared = new Parcel[STEPS];
        for (int i = 0; i < STEPS; i++) {
            shared[i] = new Parcel(i % LANES);
        }
        long identity = run(route -> {
            Set<Parcel> parcels = new HashSet<>();
            for (Parcel parcel : shared) {
                parcels.add(parcel);
                parcels.add(new Parcel(parcel.lane));
            }
            parcels.forEach(parcel -> route.visit(parcel.lane));
        });
        System.out.printf(
                "clock=%x threadlocal=%x random=%x identity=%x%n", clock, threadLocal, unseeded, identity);
    }
}
