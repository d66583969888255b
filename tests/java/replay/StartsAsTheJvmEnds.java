// Each daemon thread starts another, so that some begin when the JVM no longer tells agents of threads.
public class StartsAsTheJvmEnds {
    private static volatile int hash;

    static void spawn() {
        Thread daemon = new Thread(() -> {
            hash = new Object().hashCode();
            spawn();
        });
        daemon.setDaemon(true);
        daemon.start();
    }

    public static void main(String[] args) throws InterruptedException {
        for (int chain = 0; chain < 12; chain++) {
            spawn();
        }
        Thread.sleep(20);
        System.out.println(hash);
    }
}
