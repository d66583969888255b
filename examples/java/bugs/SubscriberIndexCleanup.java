// expect: exception
// needs: sync
// Unsubscribing drops a topic's set once it looks empty, in a separate step from the check, so a
// newcomer can end up in a discarded set. Six threads of unrelated traffic surround the window.
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

public class SubscriberIndexCleanup {
    private static final int CLIENTS = 6;
    private static final int ROUNDS = 20;
    private static final int SHARED_TOPIC = 100;

    private final ConcurrentMap<Integer, Set<Integer>> index = new ConcurrentHashMap<>();
    private final boolean fixed;

    SubscriberIndexCleanup(boolean fixed) {
        this.fixed = fixed;
    }

    void subscribe(int topic, int client) {
        index.compute(topic, (key, current) -> {
            Set<Integer> clients = current != null ? current : ConcurrentHashMap.newKeySet();
            clients.add(client);
            return clients;
        });
    }

    void unsubscribe(int topic, int client) {
        if (fixed) {
            index.computeIfPresent(topic, (key, clients) -> {
                clients.remove(client);
                return clients.isEmpty() ? null : clients;
            });
            return;
        }
        Set<Integer> clients = index.get(topic);
        clients.remove(client);
        if (clients.isEmpty()) {
            index.remove(topic);
        }
    }

    private void runClient(int client) {
        for (int round = 0; round < ROUNDS; round++) {
            subscribe(client, client);
            if (client == 0 && round == 8) {
                unsubscribe(SHARED_TOPIC, client);
            } else if (client == CLIENTS - 1 && round == 13) {
                subscribe(SHARED_TOPIC, client);
            }
            unsubscribe(client, client);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        SubscriberIndexCleanup broker =
                new SubscriberIndexCleanup(args.length > 0 && args[0].equals("fixed"));
        broker.subscribe(SHARED_TOPIC, 0);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < CLIENTS; i++) {
            int client = i;
            threads.add(new Thread(() -> broker.runClient(client)));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
        if (!broker.index.getOrDefault(SHARED_TOPIC, Set.of()).contains(CLIENTS - 1)) {
            throw new AssertionError("the new subscriber is missing from the index");
        }
    }
}
