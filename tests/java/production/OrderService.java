// jars: jetty9-server.jar jetty9-http.jar jetty9-io.jar jetty9-util.jar servlet-api.jar h2.jar
// A Jetty service over H2, whose order numbers race. It writes its port to the file "port", and serves until
// two orders have had one number. Argument: the database's URL.
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.AbstractHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.h2.jdbcx.JdbcConnectionPool;

public class OrderService {
    /** Until there are this many orders, the service takes them one at a time, except rush orders. */
    private static final int SAFE_ORDERS = Integer.getInteger("safe.orders", 20);

    static final class Orders extends AbstractHandler {
        final CompletableFuture<String> failure = new CompletableFuture<>();
        private final JdbcConnectionPool pool;
        private volatile int last;

        Orders(JdbcConnectionPool pool) {
            this.pool = pool;
        }

        private int place(String item) throws SQLException {
            try (Connection connection = pool.getConnection();
                    ResultSet highest =
                            connection.createStatement().executeQuery("select max(id) from orders");
                    PreparedStatement insert =
                            connection.prepareStatement("insert into orders values(?, ?)")) {
                highest.next();
                int number = highest.getInt(1) + 1;
                insert.setInt(1, number);
                insert.setString(2, item);
                insert.execute();
                return last = number;
            }
        }

        private synchronized int placeSafely(String item) throws SQLException {
            return place(item);
        }

        private String lookUp(int number) throws SQLException {
            try (Connection connection = pool.getConnection();
                    PreparedStatement query =
                            connection.prepareStatement("select item from orders where id = ?")) {
                query.setInt(1, number);
                ResultSet found = query.executeQuery();
                return found.next() ? found.getString(1) : "no such order";
            }
        }

        private String order(String item, boolean isRushed) throws SQLException {
            int number = last < SAFE_ORDERS && !isRushed ? placeSafely(item) : place(item);
            return "order " + number + ", receipt " + UUID.randomUUID();
        }

        @Override
        public void handle(String target, Request base, HttpServletRequest request,
                HttpServletResponse response) throws IOException {
            String item = request.getParameter("item");
            try {
                response.getWriter().print(item == null
                                ? lookUp(Integer.parseInt(request.getParameter("number")))
                                : order(item, request.getParameter("rush") != null));
            } catch (SQLException e) {
                response.setStatus(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
                failure.complete(item + " failed with state " + e.getSQLState());
            }
            base.setHandled(true);
        }
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("org.eclipse.jetty.util.log.class", "org.eclipse.jetty.util.log.StdErrLog");
        System.setProperty("org.eclipse.jetty.util.log.announce", "false");
        System.setProperty("org.eclipse.jetty.LEVEL", "WARN");
        JdbcConnectionPool pool = JdbcConnectionPool.create(args[0], "sa", "");
        try (Connection connection = pool.getConnection()) {
            connection.createStatement().execute("create table orders(id int primary key, item varchar)");
        }
        Server server = new Server(new QueuedThreadPool(16, 4));
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        Orders orders = new Orders(pool);
        server.setHandler(orders);
        server.start();
        Files.writeString(Path.of("port"), Integer.toString(connector.getLocalPort()));
        System.out.println("listening on " + connector.getLocalPort());
        System.out.println(orders.failure.get());
        server.stop();
        System.exit(1);
    }
}
