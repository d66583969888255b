// jars: guava.jar h2.jar
// Four clients read through a small Guava LoadingCache whose loader inserts a row into an
// in-memory H2 table; evictions force reloads, so the table records who missed and in what order.
// Prints digests of the values each client saw and of the table.
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;

public class GuavaCacheOverH2 {
    private static final String URL = "jdbc:h2:mem:witness;LOCK_TIMEOUT=60000";
    private static final ThreadLocal<Connection> CONNECTION = new ThreadLocal<>();

    static final class Loader extends CacheLoader<Integer, Long> {
        @Override
        public Long load(Integer item) throws SQLException {
            try (PreparedStatement insert = CONNECTION.get().prepareStatement(
                         "INSERT INTO loads(item, client) VALUES (?, ?)", Statement.RETURN_GENERATED_KEYS)) {
                insert.setInt(1, item);
                insert.setString(2, Thread.currentThread().getName());
                insert.executeUpdate();
                ResultSet keys = insert.getGeneratedKeys();
                keys.next();
                return keys.getLong(1);
            }
        }
    }

    static long browse(LoadingCache<Integer, Long> cache, int client) throws Exception {
        try (Connection connection = DriverManager.getConnection(URL)) {
            CONNECTION.set(connection);
            long seen = 0;
            for (int i = 0; i < 50; i++) {
                seen = seen * 1_000_003 + cache.get((i * (client + 1) + i / 7) % 24);
            }
            return seen;
        }
    }

    public static void main(String[] args) throws Exception {
        try (Connection connection = DriverManager.getConnection(URL);
                Statement statement = connection.createStatement()) {
            statement.execute(
                    "CREATE TABLE loads(id BIGINT AUTO_INCREMENT PRIMARY KEY, item INT, client VARCHAR)");
            LoadingCache<Integer, Long> cache =
                    CacheBuilder.newBuilder().concurrencyLevel(2).maximumSize(12).build(new Loader());
            List<FutureTask<Long>> clients = new ArrayList<>();
            for (int c = 0; c < 4; c++) {
                int client = c;
                clients.add(new FutureTask<>(() -> browse(cache, client)));
                new Thread(clients.get(c), "client-" + c).start();
            }
            long seen = 0;
            for (FutureTask<Long> client : clients) {
                seen = seen * 1_000_003 + client.get();
            }
            long table = 0;
            ResultSet rows = statement.executeQuery("SELECT item, client FROM loads ORDER BY id");
            while (rows.next()) {
                table = (table * 31 + rows.getInt(1)) * 1_000_003 + rows.getString(2).hashCode();
            }
            System.out.printf("cache=%x table=%x%n", seen, table);
        }
    }
}
