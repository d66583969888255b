// jars: caffeine.jar
// Four request threads render product pages of eight items each from a bounded Caffeine cache with a
// skewed key distribution, occasional invalidation and statistics enabled. Every item and the cache's
// own accounting are checked. Argument: scale (default 1).
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;

public class CaffeineCatalog {
    private static final int THREADS = 4;
    private static final int PRODUCTS = 100_000;
    private static final int ITEMS_PER_PAGE = 8;
    private static final int PAGES_PER_THREAD = 100_000;
    private static final LongAdder LOADS = new LongAdder();

    static final class Product {
        final int id;
        final String title;
        final long cents;

        Product(int id) {
            this.id = id;
            this.title = Base64.getEncoder().encodeToString(
                    String.format("product %08d", id).getBytes(StandardCharsets.UTF_8));
            this.cents = 99 + id * 37L % 10_000;
        }
    }

    static Product load(int id) {
        LOADS.increment();
        return new Product(id);
    }

    /** Returns the total length of the rendered pages, which does not depend on the schedule. */
    static long serve(LoadingCache<Integer, Product> cache, int thread, int pages) {
        SplittableRandom random = new SplittableRandom(thread);
        long rendered = 0;
        for (int page = 0; page < pages; page++) {
            StringBuilder html = new StringBuilder("<ul>");
            for (int item = 0; item < ITEMS_PER_PAGE; item++) {
                int id = (int) Math.pow(PRODUCTS, random.nextDouble());
                Product product = cache.get(id);
                check(product.id == id, "cached product");
                html.append("<li id=\"")
                        .append(id)
                        .append("\">")
                        .append(product.title)
                        .append(" <b>")
                        .append(product.cents)
                        .append("</b></li>");
            }
            rendered += html.append("</ul>").toString().getBytes(StandardCharsets.UTF_8).length;
            if (page % 20 == 0) {
                cache.invalidate(random.nextInt(1_000));
            }
        }
        return rendered;
    }

    public static void main(String[] args) throws Exception {
        int pages = (int) (PAGES_PER_THREAD * (args.length > 0 ? Double.parseDouble(args[0]) : 1));
        LoadingCache<Integer, Product> cache =
                Caffeine.newBuilder().maximumSize(PRODUCTS / 4).recordStats().build(CaffeineCatalog::load);
        List<Callable<Long>> jobs = new ArrayList<>();
        for (int t = 0; t < THREADS; t++) {
            int thread = t;
            jobs.add(() -> serve(cache, thread, pages));
        }
        ExecutorService executor = Executors.newFixedThreadPool(THREADS);
        long start = System.nanoTime();
        long rendered = 0;
        try {
            for (Future<Long> job : executor.invokeAll(jobs)) {
                rendered += job.get();
            }
        } finally {
            executor.shutdown();
        }
        long elapsed = System.nanoTime() - start;
        check(cache.stats().requestCount() == (long) THREADS * pages * ITEMS_PER_PAGE, "request count");
        check(cache.stats().loadSuccessCount() == LOADS.sum(), "load count");
        System.out.println("rendered_bytes=" + rendered);
        System.out.println("elapsed_ms=" + elapsed / 1_000_000);
    }

    private static void check(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError("wrong: " + what);
        }
    }
}
