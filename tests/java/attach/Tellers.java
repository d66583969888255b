// jars: h2.jar
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Four threads run transactions on an H2 database as fast as they can, for ever. Ten times a second it prints
 * the time, the transactions so far, the processor time so far, and the longest time in which none ended.
 */
public class Tellers {
    static final String DATABASE = "jdbc:h2:mem:bank;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=120000";
    static final int ACCOUNTS = 2000;
    static final AtomicLong transactions = new AtomicLong();
    static final AtomicLong lastEnd = new AtomicLong(System.nanoTime());
    static final AtomicLong longestStall = new AtomicLong();

    static void transfer(PreparedStatement update, SplittableRandom random) throws SQLException {
        for (int half = 0; half < 2; half++) {
            update.setInt(1, half == 0 ? -1 : 1);
            update.setInt(2, half * ACCOUNTS / 2 + random.nextInt(ACCOUNTS / 2));
            update.executeUpdate();
        }
        update.getConnection().commit();
        long now = System.nanoTime();
        longestStall.accumulateAndGet(now - lastEnd.getAndSet(now), Math::max);
        transactions.incrementAndGet();
    }

    static void serve() {
        try (Connection connection = DriverManager.getConnection(DATABASE)) {
            PreparedStatement update =
                    connection.prepareStatement("UPDATE account SET balance = balance + ? WHERE id = ?");
            SplittableRandom random = new SplittableRandom();
            connection.setAutoCommit(false);
            while (true) transfer(update, random);
        } catch (SQLException failure) {
            failure.printStackTrace();
            System.exit(1);
        }
    }

    public static void main(String[] arguments) throws SQLException, InterruptedException {
        var system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        try (Connection connection = DriverManager.getConnection(DATABASE)) {
            connection.createStatement().execute(
                    "CREATE TABLE account(id INT PRIMARY KEY, balance BIGINT) AS SELECT X, 0 FROM SYSTEM_RANGE(0, "
                    + ACCOUNTS + ")");
        }
        for (int i = 1; i <= 4; i++) new Thread(Tellers::serve, "teller-" + i).start();
        while (true) {
            Thread.sleep(100);
            System.out.println(System.nanoTime() + " " + transactions + " " + system.getProcessCpuTime() + " "
                    + longestStall.getAndSet(0));
        }
    }
}
