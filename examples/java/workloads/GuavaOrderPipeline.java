// jars: guava.jar
// Orders pass through three pools, joined by futures and held back by a semaphore: they are parsed, priced
// from a Guava cache, and booked under striped locks. The takings of every customer are checked against a
// sequential model. Argument: scale (default 1).
import com.google.common.base.Splitter;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.Striped;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;

public class GuavaOrderPipeline {
    private static final int CUSTOMERS = 500;
    private static final int ARTICLES = 20_000;
    private static final int ITEMS_PER_ORDER = 12;
    private static final int ORDERS = 100_000;
    private static final int IN_FLIGHT = 256;
    private static final Splitter.MapSplitter FIELDS = Splitter.on('&').withKeyValueSeparator('=');

    static long price(String article) {
        return Math.floorMod(Hashing.sha256().hashString(article, StandardCharsets.UTF_8).asInt(), 10_000);
    }

    static List<String> articles(Map<String, String> order) {
        return Splitter.on(',').splitToList(order.get("articles"));
    }

    public static void main(String[] args) throws Exception {
        int orders = (int) (ORDERS * (args.length > 0 ? Double.parseDouble(args[0]) : 1));
        LoadingCache<String, Long> prices = CacheBuilder.newBuilder()
                                                    .maximumSize(ARTICLES / 2)
                                                    .build(CacheLoader.from(GuavaOrderPipeline::price));
        Striped<Lock> locks = Striped.lock(16);
        ExecutorService parsers = Executors.newFixedThreadPool(2);
        ExecutorService pricers = Executors.newFixedThreadPool(3);
        ExecutorService bookers = Executors.newFixedThreadPool(2);
        Semaphore room = new Semaphore(IN_FLIGHT);
        SplittableRandom random = new SplittableRandom(1);
        long[] list = new long[ARTICLES];
        long[] expected = new long[CUSTOMERS];
        long[] takings = new long[CUSTOMERS];
        Arrays.setAll(list, article -> price("a" + article));

        long start = System.nanoTime();
        for (int i = 0; i < orders; i++) {
            int customer = random.nextInt(CUSTOMERS);
            List<String> items = new ArrayList<>();
            while (items.size() < ITEMS_PER_ORDER) {
                int article = (int) Math.pow(ARTICLES, random.nextDouble());
                items.add("a" + article);
                expected[customer] += list[article];
            }
            String request = "order=" + i + "&customer=" + customer + "&articles=" + String.join(",", items);
            room.acquire();
            CompletableFuture.supplyAsync(() -> articles(FIELDS.split(request)), parsers)
                    .thenApplyAsync(order -> order.stream().mapToLong(prices::getUnchecked).sum(), pricers)
                    .thenAcceptAsync(total -> book(locks.get(customer), takings, customer, total), bookers)
                    .whenComplete((unused, failure) -> room.release());
        }
        room.acquire(IN_FLIGHT);
        long elapsed = System.nanoTime() - start;
        List.of(parsers, pricers, bookers).forEach(ExecutorService::shutdown);
        if (!Arrays.equals(takings, expected)) {
            throw new AssertionError("wrong takings");
        }
        System.out.println("takings=" + Arrays.stream(takings).sum());
        System.out.println("elapsed_ms=" + elapsed / 1_000_000);
    }

    static void book(Lock lock, long[] takings, int customer, long total) {
        lock.lock();
        try {
            takings[customer] += total;
        } finally {
            lock.unlock();
        }
    }
}
