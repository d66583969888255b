// The collector empties a shared WeakHashMap as threads fill it, and they run cleaning actions themselves.
import java.lang.ref.Cleaner;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;

public class GarbageInTables {
    public static void main(String[] args) throws InterruptedException {
        Map<Object, Integer> owners = Collections.synchronizedMap(new WeakHashMap<>());
        Cleaner cleaner = Cleaner.create();
        AtomicInteger cleaned = new AtomicInteger();
        Workers.race(worker -> {
            for (int i = 0; i < 1_000; i++) {
                owners.put(new Object(), worker);
                cleaner.register(owners, cleaned::incrementAndGet).clean();
                if (i == 500) {
                    System.gc();
                }
            }
            return cleaned.get();
        });
    }
}
