// Each worker looks for a user's session, and opens one if there is none. Two may both find none.
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

public class SessionsOpenedTwice {
    private static final int USERS = 50;

    private final Map<Integer, Integer> sessions = new ConcurrentHashMap<>();
    private final AtomicInteger opened = new AtomicInteger();

    private void serve() {
        for (int user = 0; user < USERS; user++) {
            if (!sessions.containsKey(user)) {
                sessions.put(user, opened.incrementAndGet());
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        SessionsOpenedTwice service = new SessionsOpenedTwice();
        Thread first = new Thread(service::serve);
        Thread second = new Thread(service::serve);
        first.start();
        second.start();
        first.join();
        second.join();
        if (service.opened.get() != USERS) {
            throw new AssertionError(service.opened + " sessions for " + USERS + " users");
        }
    }
}
