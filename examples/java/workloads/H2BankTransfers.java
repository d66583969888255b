// jars: h2.jar HikariCP.jar slf4j-api.jar slf4j-nop.jar
// Six tellers run money transfers as transactions on in-memory H2 through a four-connection HikariCP
// pool. Every final balance is checked against a sequential model. Argument: scale (default 1).
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;

public class H2BankTransfers {
    private static final int TELLERS = 6;
    private static final int ACCOUNTS = 2_000;
    private static final int TRANSFERS_PER_TELLER = 20_000;

    interface Ledger {
        void transfer(int low, int high, int amount) throws SQLException;
    }

    static Void generate(int teller, int count, Ledger ledger) throws SQLException {
        SplittableRandom random = new SplittableRandom(teller);
        for (int i = 0; i < count; i++) {
            int a = random.nextInt(ACCOUNTS);
            int b = (a + 1 + random.nextInt(ACCOUNTS - 1)) % ACCOUNTS;
            ledger.transfer(Math.min(a, b), Math.max(a, b), random.nextInt(-100, 100));
        }
        return null;
    }

    /** Rows are locked in ascending order, so transfers cannot deadlock. */
    static void transfer(DataSource pool, int low, int high, int amount) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement update =
                        connection.prepareStatement("UPDATE account SET balance = balance + ? WHERE id = ?");
                PreparedStatement insert = connection.prepareStatement(
                        "INSERT INTO journal(low, high, amount) VALUES (?, ?, ?)")) {
            execute(update, -amount, low);
            execute(update, amount, high);
            execute(insert, low, high, amount);
            connection.commit();
        }
    }

    static void execute(PreparedStatement statement, int... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setInt(i + 1, values[i]);
        }
        check(statement.executeUpdate() == 1, "one row per statement");
    }

    static void verify(DataSource pool, int count) throws SQLException {
        long[] expected = new long[ACCOUNTS];
        for (int teller = 0; teller < TELLERS; teller++) {
            generate(teller, count, (low, high, amount) -> {
                expected[low] -= amount;
                expected[high] += amount;
            });
        }
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            ResultSet rows = statement.executeQuery("SELECT balance FROM account ORDER BY id");
            for (int id = 0; id < ACCOUNTS; id++) {
                check(rows.next() && rows.getLong(1) == expected[id], "balance of account " + id);
            }
            rows = statement.executeQuery("SELECT COUNT(*) FROM journal");
            check(rows.next() && rows.getLong(1) == (long) TELLERS * count, "journal size");
        }
    }

    public static void main(String[] args) throws Exception {
        int count = (int) (TRANSFERS_PER_TELLER * (args.length > 0 ? Double.parseDouble(args[0]) : 1));
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl("jdbc:h2:mem:bank;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=120000");
        config.setMaximumPoolSize(4);
        config.setConnectionTimeout(120_000);
        config.setAutoCommit(false);
        ExecutorService executor = Executors.newFixedThreadPool(TELLERS);
        long elapsed;
        try (HikariDataSource pool = new HikariDataSource(config)) {
            try (Connection connection = pool.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.execute("CREATE TABLE account(id INT PRIMARY KEY, balance BIGINT)");
                statement.execute(
                        "CREATE TABLE journal(id IDENTITY PRIMARY KEY, low INT, high INT, amount INT)");
                statement.execute(
                        "INSERT INTO account SELECT X, 0 FROM SYSTEM_RANGE(0, " + (ACCOUNTS - 1) + ")");
                connection.commit();
            }
            List<Callable<Void>> tellers = new ArrayList<>();
            for (int t = 0; t < TELLERS; t++) {
                int teller = t;
                tellers.add(()
                                    -> generate(teller, count,
                                            (low, high, amount) -> transfer(pool, low, high, amount)));
            }
            long start = System.nanoTime();
            for (Future<Void> teller : executor.invokeAll(tellers)) {
                teller.get();
            }
            elapsed = System.nanoTime() - start;
            verify(pool, count);
        } finally {
            executor.shutdown();
        }
        System.out.println("transfers=" + TELLERS * count);
        System.out.println("elapsed_ms=" + elapsed / 1_000_000);
    }

    private static void check(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError("wrong: " + what);
        }
    }
}
