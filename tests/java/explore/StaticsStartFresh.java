// expect: pass
// Each schedule sees the program's static state, the main thread and its hooks as a new JVM has them.
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

public class StaticsStartFresh {
    private static final List<String> SEEN = new ArrayList<>();
    private static final ThreadLocal<String> LOCAL = new ThreadLocal<>();
    private static int runs;

    enum Registry {
        INSTANCE;

        int entries;
    }

    enum Colour { RED }

    static class Base { static long inherited = 5; }

    static final class Derived extends Base {}

    public static void main(String[] args) throws InterruptedException {
        assert runs++ == 0 && SEEN.isEmpty() && LOCAL.get() == null && Derived.inherited++ == 5;
        assert Registry.INSTANCE.entries++ == 0 && Registry.valueOf("INSTANCE") == Registry.INSTANCE;
        assert new EnumMap<>(Map.of(Colour.RED, 1)).keySet().iterator().next() == Colour.RED;
        assert Thread.currentThread().getName().equals("main") && !Thread.interrupted();
        LOCAL.set("used");
        Thread main = Thread.currentThread();
        new Thread(() -> {
            try {
                main.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            SEEN.add("worker");
        }).start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> { assert SEEN.size() == 1; }));
        main.setName("renamed");
        main.interrupt();
    }
}
