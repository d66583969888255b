// Prints what it gets from each source of input. It sends the file "letter" to itself in several ways.
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.UUID;
import jdk.net.ExtendedSocketOptions;

public class TakesInputs {
    private static final Path LETTER = Path.of("letter");

    static void streams(InetAddress host, byte[] letter) throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, host);
                Socket client = new Socket(host, server.getLocalPort()); Socket served = server.accept()) {
            client.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 77);
            served.setSoTimeout(1);
            try {
                served.getInputStream().read();
            } catch (SocketTimeoutException e) {
                System.out.println("timed out " + client.getOption(ExtendedSocketOptions.TCP_KEEPIDLE));
            }
            served.setSoTimeout(0);
            client.getOutputStream().write(letter);
            client.getOutputStream().write(System.getProperty("postscript", "xoxo").getBytes());
            client.shutdownOutput();
            InputStream in = served.getInputStream();
            System.out.println(served + " " + in.available() + " " + Arrays.hashCode(in.readAllBytes()));
        }
    }

    static void datagrams(InetAddress host, byte[] letter) throws IOException {
        try (DatagramSocket socket = new DatagramSocket(0, host)) {
            DatagramPacket packet = new DatagramPacket(new byte[10], 10);
            socket.send(new DatagramPacket(letter, letter.length, socket.getLocalSocketAddress()));
            socket.receive(packet);
            System.out.println(packet.getSocketAddress() + " " + new String(packet.getData()));
        }
    }

    static void channels(InetAddress host) throws IOException {
        Pipe pipe = Pipe.open();
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(host, 0));
                SocketChannel client = SocketChannel.open(server.getLocalAddress());
                SocketChannel served = server.accept(); Selector selector = Selector.open();
                FileChannel file = FileChannel.open(LETTER)) {
            served.configureBlocking(false).register(selector, SelectionKey.OP_READ, "socket");
            pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ, "pipe");
            file.transferTo(0, file.size(), client);
            selector.select(key -> System.out.println(key.attachment()));
            ByteBuffer[] parts = {ByteBuffer.allocate(3), ByteBuffer.allocate(1 << 16)};
            System.out.println(served.read(parts) + " " + new String(parts[0].array()));
            pipe.sink().write(ByteBuffer.allocate(1));
            selector.select(key -> System.out.println(key.attachment()));
        }
    }

    public static void main(String[] args) throws IOException {
        System.out.println(Files.isRegularFile(Path.of("reply")));
        byte[] letter = Files.readAllBytes(LETTER);
        InetAddress host = InetAddress.getByName("localhost");
        SecureRandom random = new SecureRandom();
        System.out.println(new String(System.in.readAllBytes()) + " " + System.getenv("GREETING"));
        System.out.println(UUID.randomUUID() + " " + random.nextLong() + " " + random.generateSeed(8)[7]);
        System.out.println(host + " " + InetAddress.getByAddress(host.getAddress()).getHostName());
        try (InputStream uptime = new FileInputStream("/proc/uptime")) {
            System.out.println(new String(uptime.readNBytes(100)));
        }
        streams(host, letter);
        datagrams(host, letter);
        channels(host);
    }
}
