// Between two readings of the clock, a thread does what the argument names: nothing, lock, block or spin.
// A replay with another argument than the recording had therefore leaves the schedule.
import java.util.concurrent.locks.LockSupport;

public class Strays {
    /** Nothing inside loadClass is an event. */
    static class Loader extends ClassLoader {
        @Override
        public Class<?> loadClass(String way) {
            while (way.equals("block")) {
                LockSupport.park();
            }
            while (way.equals("spin")) {
                Thread.onSpinWait();
            }
            return null;
        }
    }

    static void stray(String way) {
        long start = System.nanoTime();
        if (way.equals("lock")) {
            synchronized (Strays.class) {
                start++;
            }
        }
        new Loader().loadClass(way);
        System.out.println(System.nanoTime() - start);
    }

    public static void main(String[] args) {
        new Thread(() -> stray(args[0]), "wanderer").start();
    }
}
