// Two threads count hits in a plain field. An update is lost if their loops overlap.
public class HitCounter {
    private static final int HITS = 2000;

    private int hits;

    private void count() {
        for (int i = 0; i < HITS; i++) {
            hits++;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        HitCounter counter = new HitCounter();
        Thread other = new Thread(counter::count);
        other.start();
        counter.count();
        other.join();
        if (counter.hits != 2 * HITS) {
            throw new AssertionError("counted " + counter.hits + " hits of " + 2 * HITS);
        }
    }
}
