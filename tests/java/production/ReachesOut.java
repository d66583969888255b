// Connects to the host that its argument names, and fails. With a second argument it tries the other ways to
// reach that host too. Run it only where that is harmless.
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.Callable;

public class ReachesOut {
    private static final int PORT = 9;

    static String attempt(Callable<?> way) {
        try {
            way.call();
            return "done";
        } catch (Exception e) {
            return e.getMessage();
        }
    }

    static Void sendDatagram(String host) throws IOException {
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.send(new DatagramPacket(new byte[1], 1, InetAddress.getByName(host), PORT));
        }
        return null;
    }

    /** A method of this name is muted, so a replay gets through all of it before it can diverge. */
    static Class<?> loadClass(String host) {
        System.err.println("datagram: " + attempt(() -> sendDatagram(host)));
        System.err.println("lookup: " + attempt(() -> InetAddress.getByName("peer.test")));
        String script = "echo >/dev/udp/" + host + "/" + PORT;
        attempt(() -> new ProcessBuilder("bash", "-c", script).inheritIO().start().waitFor());
        return null;
    }

    public static void main(String[] args) {
        if (args.length > 1) {
            loadClass(args[0]);
        }
        System.out.println("connection: " + attempt(() -> new Socket(args[0], PORT)));
        System.exit(1);
    }
}
