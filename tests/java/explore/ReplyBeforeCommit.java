// expect: exception
// A server on a loopback socket answers before it stores, after a message that takes many writes.
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

public class ReplyBeforeCommit {
    private static final int SIZE = 40_000;
    private static volatile boolean stored;

    public static void main(String[] args) throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            new Thread(() -> {
                try (Socket peer = server.accept()) {
                    peer.getInputStream().readNBytes(SIZE);
                    peer.getOutputStream().write(1);
                    stored = true;
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }).start();
            try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
                client.setSoTimeout(30_000);
                client.getOutputStream().write(new byte[SIZE]);
                assert client.getInputStream().read() != 1 || stored : "acknowledged but not stored";
            }
        }
    }
}
