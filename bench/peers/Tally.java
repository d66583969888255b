import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Counts finished schedules as the size of a file, which another process can read at any moment. */
final class Tally {
    private final FileOutputStream file;

    Tally() throws IOException {
        file = new FileOutputStream(System.getProperty("peers.tally"));
    }

    void add() {
        try {
            file.write(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
