// The two ends of a JVM's life: threads race to initialise classes by field access, instantiation
// and Class.forName, then three shutdown hooks interleave with a daemon thread that never stops.
// The last hook to finish prints who initialised each class and the order of the hooks' steps.
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;

public class ClassInitAndShutdown {
    private static final int HOOKS = 3;
    private static final Object LOCK = new Object();
    private static long hookOrder;
    private static long daemonTicks;
    private static long ticksSeen;
    private static int hooksDone;

    static String whoAmI() {
        Thread.yield();
        return Thread.currentThread().getName();
    }

    static class A { static final String BY = whoAmI(); }
    static class B { static final String BY = whoAmI(); }
    static class C { static final String BY = whoAmI(); }
    static class D { static final String BY = whoAmI(); }
    static class E { static final String BY = whoAmI(); }
    static class F { static final String BY = whoAmI() + G.BY; }
    static class G { static final String BY = whoAmI(); }
    static class Base { static final String BASE_BY = whoAmI(); }
    static class Left extends Base { static final String BY = whoAmI(); }
    static class Right extends Base { static final String BY = whoAmI(); }
    static class Named { static final String BY = whoAmI(); }
    static class Made { static final String BY = whoAmI(); }

    static String raceToInitialise() throws InterruptedException {
        List<Callable<Object>> triggers = List.of(()
                                                          -> A.BY,
                ()
                        -> B.BY,
                ()
                        -> C.BY,
                ()
                        -> D.BY,
                ()
                        -> E.BY,
                ()
                        -> F.BY,
                ()
                        -> G.BY,
                ()
                        -> Left.BY,
                () -> Right.BY, () -> Class.forName("ClassInitAndShutdown$Named"), () -> new Made());
        Thread[] racers = new Thread[4];
        CyclicBarrier together = new CyclicBarrier(racers.length);
        for (int r = 0; r < racers.length; r++) {
            int offset = r % 2;
            racers[r] = new Thread(() -> {
                try {
                    for (int i = 0; i < triggers.size(); i++) {
                        if (i % 2 == 0) {
                            together.await();
                        }
                        triggers.get((i + offset) % triggers.size()).call();
                    }
                } catch (Exception e) {
                    e.printStackTrace();
                    System.exit(1);
                }
            }, Integer.toString(r));
            racers[r].start();
        }
        for (Thread racer : racers) {
            racer.join();
        }
        return String.join(
                "", A.BY, B.BY, C.BY, D.BY, E.BY, F.BY, Base.BASE_BY, Left.BY, Right.BY, Named.BY, Made.BY);
    }

    static void hook(int id, String initialisers) {
        for (int step = 0; step < 300; step++) {
            synchronized (LOCK) {
                hookOrder = hookOrder * 1_000_003 + id;
                ticksSeen = ticksSeen * 1_000_003 + daemonTicks;
            }
            if (step % 10 == 0) {
                Thread.yield();
            }
        }
        synchronized (LOCK) {
            if (++hooksDone == HOOKS) {
                System.out.printf("init=%s hooks=%x daemon=%x%n", initialisers, hookOrder, ticksSeen);
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        String initialisers = raceToInitialise();
        Thread daemon = new Thread(() -> {
            while (true) {
                synchronized (LOCK) {
                    daemonTicks++;
                }
                Thread.yield();
            }
        });
        daemon.setDaemon(true);
        daemon.start();
        for (int h = 1; h <= HOOKS; h++) {
            int id = h;
            Runtime.getRuntime().addShutdownHook(new Thread(() -> hook(id, initialisers)));
        }
    }
}
