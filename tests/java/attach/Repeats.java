import java.lang.reflect.Method;
import java.util.Arrays;

/** Stands in for a service: runs another program's main method again and again, whether or not it fails. */
public class Repeats {
    static volatile long rounds;

    public static void main(String[] arguments) throws ReflectiveOperationException, InterruptedException {
        Method main = Class.forName(arguments[0]).getMethod("main", String[].class);
        Object rest = Arrays.copyOfRange(arguments, 1, arguments.length);
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {});
        Laps.report(() -> rounds, 60);
        System.out.println("ready");
        for (;; rounds++) {
            Thread round = new Thread(() -> {
                try {
                    main.invoke(null, rest);
                } catch (ReflectiveOperationException failure) {
                    // The next round may pass.
                }
            });
            round.start();
            round.join(1000);
        }
    }
}
