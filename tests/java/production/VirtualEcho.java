// jdk: 21
// Virtual threads send each other numbers through sockets, and wait for them in the JDK's poller.
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class VirtualEcho {
    private static final int PAIRS = 4;
    private static final int ROUNDS = 20;

    static Void countUp(Socket socket, boolean begins) throws Exception {
        try (socket) {
            int number = begins ? 0 : socket.getInputStream().read();
            for (; number >= 0 && number < ROUNDS; number = socket.getInputStream().read()) {
                socket.getOutputStream().write(number + 1);
            }
            System.out.println(socket.getLocalPort() + " ended with " + number);
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        InetAddress host = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, PAIRS, host);
                ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < PAIRS; i++) {
                threads.submit(() -> countUp(server.accept(), false));
                threads.submit(() -> countUp(new Socket(host, server.getLocalPort()), true));
            }
        }
    }
}
