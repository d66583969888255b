/** Computes for ever in one frame of a class that has a monitor too. */
public class Cruncher {
    static long hash;

    static synchronized void publish(long value) {
        hash = value;
    }

    public static void main(String[] arguments) {
        System.out.println("ready");
        for (long value = 1;; publish(value)) {
            for (int i = 0; i < 100_000; i++) {
                value = value * 31 + (value >>> 7);
            }
        }
    }
}
