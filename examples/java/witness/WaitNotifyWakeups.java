// Waiters compete for tokens handed out with notify(). The game is played with direct calls, with
// timed waits that sometimes expire, through method references and through reflection.
// Prints a digest per variant of which waiter woke and what it found.
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

public class WaitNotifyWakeups {
    private static final int WAITERS = 4;
    private static final int TOKENS_EACH = 20;

    interface Action {
        void run() throws Exception;
    }

    interface Sleeper {
        void sleep(long millis) throws Exception;
    }

    static final class Tokens {
        int available;
        long order;
    }

    static long play(Tokens tokens, Action await, Action signal, Sleeper sleeper)
            throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int w = 1; w <= WAITERS; w++) {
            int id = w;
            threads.add(start(() -> {
                for (int i = 0; i < TOKENS_EACH; i++) {
                    synchronized (tokens) {
                        while (tokens.available == 0) {
                            await.run();
                            tokens.order = tokens.order * 1_000_003 + id * 100 + tokens.available;
                        }
                        tokens.available--;
                        tokens.order = tokens.order * 1_000_003 + id;
                    }
                }
            }));
        }
        for (int p = 0; p < 2; p++) {
            threads.add(start(() -> {
                for (int i = 0; i < WAITERS * TOKENS_EACH / 2; i++) {
                    sleeper.sleep(i % 3);
                    synchronized (tokens) {
                        tokens.available++;
                        signal.run();
                    }
                }
            }));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return tokens.order;
    }

    public static void main(String[] args) throws Exception {
        Tokens a = new Tokens();
        long direct = play(a, () -> a.wait(), () -> a.notify(), millis -> Thread.sleep(millis));

        Tokens b = new Tokens();
        long timed = play(b, () -> b.wait(2), () -> b.notify(), millis -> Thread.sleep(millis));

        Tokens c = new Tokens();
        long references = play(c, c::wait, c::notify, Thread::sleep);

        Tokens d = new Tokens();
        Method wait = Object.class.getMethod("wait");
        Method notify = Object.class.getMethod("notify");
        Method sleep = Thread.class.getMethod("sleep", long.class);
        long reflective =
                play(d, () -> wait.invoke(d), () -> notify.invoke(d), millis -> sleep.invoke(null, millis));

        System.out.printf(
                "direct=%x timed=%x references=%x reflective=%x%n", direct, timed, references, reflective);
    }

    private static Thread start(Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Exception e) {
                e.printStackTrace();
                System.exit(1);
            }
        });
        thread.start();
        return thread;
    }
}
