// A reader blocks in native I/O, holding a monitor, until another thread that must first take locks feeds
// it: over a 127.0.0.1 socket the program opens, an NIO pipe with a selector, and piped streams.
// Last line: BlockedInIo ok socket=19900 selector=19900 piped=19900 closeUnblocks=true
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

public class BlockedInIo {
    private static final int MESSAGES = 200;

    private final Object readerMonitor = new Object();
    private final Semaphore acknowledged = new Semaphore(0);
    private int sum;

    private synchronized void add(int value) {
        sum += value;
    }

    /** Sends one byte at a time, each only after the previous one was read, so the reader keeps blocking. */
    int exchange(Callable<Integer> read, OutputStream out) throws Exception {
        Future<Object> reader = spawn(() -> {
            synchronized (readerMonitor) {
                for (int i = 0; i < MESSAGES; i++) {
                    add(read.call());
                    acknowledged.release();
                }
            }
            return null;
        });
        for (int i = 0; i < MESSAGES; i++) {
            if (i % 50 == 0) {
                Thread.sleep(10);
            }
            add(0);
            out.write(i);
            out.flush();
            acknowledged.acquire();
        }
        reader.get();
        return sum;
    }

    static int selectAndRead(Selector selector, Pipe.SourceChannel source) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(1);
        while (buffer.hasRemaining()) {
            selector.select();
            selector.selectedKeys().clear();
            source.read(buffer);
        }
        return Byte.toUnsignedInt(buffer.get(0));
    }

    static boolean failsOnClose(InputStream in) throws IOException {
        try {
            return in.read() < 0;
        } catch (SocketException expected) {
            return true;
        }
    }

    public static void main(String[] args) throws Exception {
        int socket;
        boolean closeUnblocks;
        try (ServerSocket server =
                        new ServerSocket(0, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
                Socket client = new Socket(Proxy.NO_PROXY)) {
            Future<Socket> accepted = spawn(server::accept);
            Thread.sleep(10);
            client.connect(server.getLocalSocketAddress());
            client.setTcpNoDelay(true);
            Future<Boolean> stuck;
            try (Socket peer = accepted.get()) {
                InputStream in = peer.getInputStream();
                socket = new BlockedInIo().exchange(in::read, client.getOutputStream());
                stuck = spawn(() -> failsOnClose(in));
                Thread.sleep(20);
            }
            closeUnblocks = stuck.get();
        }

        int selected;
        Pipe pipe = Pipe.open();
        try (Selector selector = Selector.open(); Pipe.SourceChannel source = pipe.source();
                OutputStream sink = Channels.newOutputStream(pipe.sink())) {
            source.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            selected = new BlockedInIo().exchange(() -> selectAndRead(selector, source), sink);
        }

        int piped;
        try (PipedOutputStream out = new PipedOutputStream();
                PipedInputStream in = new PipedInputStream(out)) {
            piped = new BlockedInIo().exchange(in::read, out);
        }
        System.out.println("BlockedInIo ok socket=" + socket + " selector=" + selected + " piped=" + piped
                + " closeUnblocks=" + closeUnblocks);
    }

    private static <T> Future<T> spawn(Callable<T> job) {
        FutureTask<T> task = new FutureTask<>(job);
        new Thread(task).start();
        return task;
    }
}
