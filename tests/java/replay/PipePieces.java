// Readers print the pieces in which their pipes deliver many small writes, and one very large one.
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.List;

public class PipePieces {
    static int send(Pipe pipe, int writes, int size) throws IOException {
        try (Pipe.SinkChannel sink = pipe.sink()) {
            for (int i = 0; i < writes; i++) {
                sink.write(ByteBuffer.allocate(size));
            }
        }
        return writes;
    }

    static List<Integer> receive(Pipe pipe) throws IOException {
        List<Integer> pieces = new ArrayList<>();
        for (int count; (count = pipe.source().read(ByteBuffer.allocate(30_000))) >= 0;) {
            pieces.add(count);
        }
        return pieces;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Pipe[] pipes = {Pipe.open(), Pipe.open()};
        Workers.race(worker -> {
            Pipe pipe = pipes[worker % 2];
            return worker == 0 ? send(pipe, 300, 10) : worker == 1 ? send(pipe, 1, 600_000) : receive(pipe);
        });
    }
}
