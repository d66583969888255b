// Threads take turns and print, and then the JVM meets the end that the argument names. With "forever"
// they work until the file "enough" has a byte in it.
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

public class Mishaps {
    private static final AtomicLong tickets = new AtomicLong();

    static void work(int rounds) throws InterruptedException {
        Workers.race(worker -> {
            long sum = 0;
            for (int i = 0; i < rounds; i++) {
                sum += tickets.incrementAndGet() ^ System.nanoTime();
            }
            return sum;
        });
    }

    static void crash() throws ReflectiveOperationException {
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Field unsafe = type.getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        type.getMethod("putAddress", long.class, long.class).invoke(unsafe.get(null), 0L, 0L);
    }

    static void fillHeap() {
        List<long[]> hoard = new ArrayList<>();
        while (true) {
            hoard.add(new long[1 << 17]);
        }
    }

    /** A replay gets the recorded answer. */
    static boolean isEmpty(String name) throws IOException {
        try (FileInputStream file = new FileInputStream(name)) {
            return file.available() == 0;
        }
    }

    public static void main(String[] args) throws Exception {
        work(100);
        System.out.println("warmed up");
        switch (args[0]) {
            case "halt":
                Runtime.getRuntime().halt(7);
                break;
            case "crash":
                crash();
                break;
            case "memory":
                fillHeap();
                break;
            case "busy":
                work(50_000);
                break;
            default:
                while (isEmpty("enough")) {
                    work(10);
                    Thread.sleep(10);
                }
        }
        System.out.println("finished");
    }
}
