// For bench/show.c: two threads make about as many events as the argument says, half of them on a monitor.
public class BusyCounters {
    private static final int EVENTS_IN_A_ROUND = 4;

    private volatile int unguarded;
    private int guarded;

    private void count(long rounds) {
        for (long i = 0; i < rounds; i++) {
            synchronized (this) {
                guarded++;
            }
            unguarded++;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        BusyCounters counters = new BusyCounters();
        long rounds = Long.parseLong(args[0]) / EVENTS_IN_A_ROUND / 2;
        Thread other = new Thread(() -> counters.count(rounds));

        other.start();
        counters.count(rounds);
        other.join();
    }
}
