// Loads the OrderService whose port is in the file "port" through a connection for each thread: one new
// order, then three look-ups, and so on. After a warm-up it measures, and prints requests a second and the
// 99th percentile of their latency in milliseconds. Then it sends rush orders until the service fails.
// Arguments: the seconds of the warm-up and of the measurement.
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

public class OrderLoad {
    private static final int CONNECTIONS = 4;
    private static final String LENGTH = "Content-Length: ";

    static final class Connection {
        private final Socket socket;
        private final InputStream in;

        Connection(int port) throws IOException {
            socket = new Socket(InetAddress.getByName("127.0.0.1"), port);
            socket.setTcpNoDelay(true);
            in = new BufferedInputStream(socket.getInputStream());
        }

        private String readLine() throws IOException {
            StringBuilder line = new StringBuilder();
            for (int letter; (letter = in.read()) != '\n'; line.append((char) letter)) {
                if (letter < 0) {
                    throw new EOFException();
                }
            }
            return line.toString().trim();
        }

        private void get(String target) throws IOException {
            String request = "GET " + target + " HTTP/1.1\r\nHost: orders\r\n\r\n";
            socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
            String status = readLine();
            int length = 0;
            for (String header; !(header = readLine()).isEmpty();) {
                length = header.startsWith(LENGTH) ? Integer.parseInt(header.substring(LENGTH.length()))
                                                   : length;
            }
            in.readNBytes(length);
            if (!status.endsWith("200 OK")) {
                throw new IOException(status);
            }
        }

        /** Returns the nanoseconds that each request took. */
        List<Long> load(long seconds) throws IOException {
            List<Long> latencies = new ArrayList<>();
            long now = System.nanoTime();
            for (long end = now + TimeUnit.SECONDS.toNanos(seconds); now < end;) {
                int sent = latencies.size();
                get(sent % 4 == 0 ? "/orders?item=item-" + sent : "/orders?number=" + (sent / 4 + 1));
                long then = now;
                now = System.nanoTime();
                latencies.add(now - then);
            }
            return latencies;
        }

        List<Long> rush() {
            try (socket) {
                while (true) {
                    get("/orders?item=rushed&rush=yes");
                }
            } catch (IOException e) {
                return List.of();
            }
        }
    }

    interface Phase {
        List<Long> run(Connection connection) throws IOException;
    }

    private static List<Long> run(List<Connection> connections, Phase phase) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(connections.size());
        List<Callable<List<Long>>> jobs = new ArrayList<>();
        List<Long> latencies = new ArrayList<>();
        connections.forEach(connection -> jobs.add(() -> phase.run(connection)));
        try {
            for (Future<List<Long>> result : threads.invokeAll(jobs)) {
                latencies.addAll(result.get());
            }
        } finally {
            threads.shutdown();
        }
        return latencies;
    }

    public static void main(String[] args) throws Exception {
        long seconds = Long.parseLong(args[1]);
        List<Connection> connections = new ArrayList<>();
        while (connections.size() < CONNECTIONS) {
            connections.add(new Connection(Integer.parseInt(Files.readString(Path.of("port")))));
        }
        run(connections, connection -> connection.load(Long.parseLong(args[0])));
        List<Long> latencies = run(connections, connection -> connection.load(seconds));
        Collections.sort(latencies);
        System.out.printf(Locale.ROOT, "%d %.3f%n", latencies.size() / seconds,
                latencies.get(latencies.size() * 99 / 100) / 1e6);
        run(connections, Connection::rush);
    }
}
