// Clients race to connect to a selector's server on an ephemeral port, and send more than its buffers hold.
// The line shows the order of accepts and readiness, the size of every transfer, and the ports.
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.atomic.AtomicLong;

public class SelectorEcho {
    private static final int CLIENTS = 6;
    private static final int BYTES = 400_000;
    private static final AtomicLong DIGEST = new AtomicLong();

    static void note(long value) {
        DIGEST.updateAndGet(old -> 31 * old + value);
    }

    static void send(SocketAddress server, byte name) {
        try (SocketChannel channel = SocketChannel.open(); Selector selector = Selector.open()) {
            channel.setOption(StandardSocketOptions.SO_SNDBUF, 8192);
            channel.connect(server);
            channel.configureBlocking(false).register(selector, SelectionKey.OP_WRITE);
            note(channel.socket().getLocalPort());
            ByteBuffer[] parts = {ByteBuffer.wrap(new byte[] {name}), ByteBuffer.allocate(BYTES - 1)};
            while (parts[1].hasRemaining()) {
                selector.select(key -> {});
                note(channel.write(parts));
            }
            channel.shutdownOutput();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void main(String[] args) throws IOException {
        long received = 0;
        try (ServerSocketChannel server = ServerSocketChannel.open(); Selector selector = Selector.open()) {
            server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            SocketAddress address = server.getLocalAddress();
            for (byte i = 1; i <= CLIENTS; i++) {
                byte name = i;
                new Thread(() -> send(address, name)).start();
            }
            for (int open = CLIENTS; open > 0; selector.selectedKeys().clear()) {
                selector.select();
                for (SelectionKey key : selector.selectedKeys()) {
                    if (key.isAcceptable()) {
                        for (SocketChannel client; (client = server.accept()) != null;) {
                            note(client.socket().getPort());
                            client.configureBlocking(false).register(selector, SelectionKey.OP_READ);
                        }
                        continue;
                    }
                    ByteBuffer[] parts = {ByteBuffer.allocate(1), ByteBuffer.allocate(30_000)};
                    long count = ((SocketChannel) key.channel()).read(parts);
                    note(count + parts[0].get(0));
                    if (count < 0) {
                        key.channel().close();
                        open--;
                    } else {
                        received += count;
                    }
                }
            }
            System.out.println(address + " received " + received + " digest " + DIGEST.get());
        }
    }
}
