// Threads print numbered lines until the JVM, whose process id is in the file "pid", is stopped from outside.
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

public class NeverEnds {
    private static int lines;

    static synchronized void print(int worker) {
        System.out.println("line " + ++lines + " from " + worker);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Files.writeString(Path.of("pid"), Long.toString(ProcessHandle.current().pid()));
        Workers.race(worker -> {
            while (true) {
                print(worker);
                Thread.sleep(1);
            }
        });
    }
}
