// expect: exception
// needs: sync
// jars: guava.jar
// invalidate() does not affect a load that is still in progress. A loader that read the store just
// before an update installs the old value afterwards, and the cache keeps serving it.
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

public class CacheInvalidateDuringLoad {
    private final Map<String, Integer> store = new ConcurrentHashMap<>(Map.of("tea", 3, "coffee", 4));
    private final LoadingCache<String, Integer> cache =
            CacheBuilder.newBuilder().build(CacheLoader.from(item -> store.get(item)));
    private final ReadWriteLock updates = new ReentrantReadWriteLock();
    private final boolean fixed;

    CacheInvalidateDuringLoad(boolean fixed) {
        this.fixed = fixed;
    }

    private <T> T guarded(Lock lock, Supplier<T> action) {
        if (!fixed) {
            return action.get();
        }
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }

    int price(String item) {
        return guarded(updates.readLock(), () -> cache.getUnchecked(item));
    }

    int reprice(String item, int price) {
        return guarded(updates.writeLock(), () -> {
            int previous = store.put(item, price);
            cache.invalidate(item);
            return previous;
        });
    }

    public static void main(String[] args) throws InterruptedException {
        CacheInvalidateDuringLoad shop =
                new CacheInvalidateDuringLoad(args.length > 0 && args[0].equals("fixed"));
        shop.reprice("tea", shop.price("tea") + 1);

        Thread customer = new Thread(() -> shop.price("coffee"), "customer");
        Thread manager = new Thread(() -> shop.reprice("coffee", 5), "manager");
        customer.start();
        manager.start();
        customer.join();
        manager.join();
        if (shop.price("coffee") != 5) {
            throw new AssertionError("the cache still serves the old price");
        }
    }
}
