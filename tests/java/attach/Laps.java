import java.io.File;
import java.util.function.LongSupplier;

/** Lets a test wait until a service has done some work: it answers the file "lap" with a line. */
public class Laps {
    static void report(LongSupplier work, long lap) {
        Thread reporter = new Thread(() -> {
            try {
                for (int count = 1;; count++) {
                    while (!new File("lap").delete()) Thread.sleep(5);
                    for (long end = work.getAsLong() + lap; work.getAsLong() < end;) Thread.sleep(5);
                    System.out.println("lap " + count);
                }
            } catch (InterruptedException end) {
                // Nothing interrupts it.
            }
        });
        reporter.setDaemon(true);
        reporter.start();
    }
}
