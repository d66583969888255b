// jars: jetty9-server.jar jetty9-http.jar jetty9-io.jar jetty9-util.jar servlet-api.jar
// Four keep-alive clients post a fixed number of requests to an embedded Jetty server that this program
// opens on an ephemeral 127.0.0.1 port and stops at the end. Every response and the server's
// per-cart totals are checked. Argument: scale (default 1).
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

public class JettyLoopback {
    private static final int CLIENTS = 4;
    private static final int CARTS = 64;
    private static final int REQUESTS_PER_CLIENT = 10_000;

    static final class CartHandler extends AbstractHandler {
        final Map<String, Long> totals = new ConcurrentHashMap<>();

        @Override
        public void handle(String target, Request base, HttpServletRequest request,
                HttpServletResponse response) throws IOException {
            long quantity = Long.parseLong(request.getParameter("quantity"));
            totals.merge(target, quantity, Long::sum);
            response.setContentType("application/json");
            response.getWriter().print(receipt(target, quantity));
            base.setHandled(true);
        }
    }

    static String receipt(String cart, long quantity) {
        return "{\"cart\":\"" + cart + "\",\"added\":" + quantity + ",\"note\":\""
                + "thanks ".repeat(60) + "\"}";
    }

    static Void shop(int port, int requests) throws IOException {
        for (int i = 0; i < requests; i++) {
            String cart = "/cart/" + i % CARTS;
            HttpURLConnection connection = (HttpURLConnection) URI.create("http://127.0.0.1:" + port + cart)
                                                   .toURL()
                                                   .openConnection(Proxy.NO_PROXY);
            connection.setDoOutput(true);
            try (OutputStream out = connection.getOutputStream()) {
                out.write(("quantity=" + i).getBytes(StandardCharsets.UTF_8));
            }
            try (InputStream in = connection.getInputStream()) {
                check(new String(in.readAllBytes(), StandardCharsets.UTF_8).equals(receipt(cart, i)),
                        "response");
            }
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        int requests = (int) (REQUESTS_PER_CLIENT * (args.length > 0 ? Double.parseDouble(args[0]) : 1));
        System.setProperty("org.eclipse.jetty.util.log.class", "org.eclipse.jetty.util.log.StdErrLog");
        System.setProperty("org.eclipse.jetty.util.log.announce", "false");
        System.setProperty("org.eclipse.jetty.LEVEL", "WARN");
        Server server = new Server(new QueuedThreadPool(16, 4));
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost("127.0.0.1");
        connector.setPort(0);
        server.addConnector(connector);
        CartHandler handler = new CartHandler();
        server.setHandler(handler);
        ExecutorService executor = Executors.newFixedThreadPool(CLIENTS);
        long elapsed;
        try {
            server.start();
            List<Callable<Void>> clients = new ArrayList<>();
            for (int c = 0; c < CLIENTS; c++) {
                clients.add(() -> shop(connector.getLocalPort(), requests));
            }
            long start = System.nanoTime();
            for (Future<Void> client : executor.invokeAll(clients)) {
                client.get();
            }
            elapsed = System.nanoTime() - start;
        } finally {
            executor.shutdown();
            server.stop();
        }
        for (int cart = 0; cart < CARTS; cart++) {
            long expected = 0;
            for (int i = cart; i < requests; i += CARTS) {
                expected += (long) CLIENTS * i;
            }
            check(handler.totals.getOrDefault("/cart/" + cart, 0L) == expected, "total of cart " + cart);
        }
        System.out.println("requests=" + CLIENTS * requests);
        System.out.println("elapsed_ms=" + elapsed / 1_000_000);
    }

    private static void check(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError("wrong: " + what);
        }
    }
}
