// A parallel stream in a fork-join pool unpacks batches of an access log, parses each line with a regular
// expression, sums times by path in a ConcurrentHashMap, and keeps the slowest requests in a skip list.
// The totals are checked against those of the generator. Argument: scale (default 1).
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.ForkJoinPool;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

public class ParallelLogDigest {
    private static final int THREADS = 4;
    private static final int BATCHES = 2_000;
    private static final int LINES = 500;
    private static final int PATHS = 5_000;
    private static final int SLOWEST = 100;
    private static final Pattern LINE = Pattern.compile("(\\S+) \"GET (\\S+) HTTP/1\\.1\" (\\d{3}) (\\d+)us");

    private static final Map<String, Long> MICROS = new ConcurrentHashMap<>();
    private static final ConcurrentSkipListSet<Long> SLOW = new ConcurrentSkipListSet<>();

    /** Returns the sum of the times in the batch that it writes. */
    static long generate(int batch, OutputStream file) throws IOException {
        SplittableRandom random = new SplittableRandom(batch);
        StringBuilder text = new StringBuilder();
        long sum = 0;
        for (int line = 0; line < LINES; line++) {
            long micros = (long) Math.pow(1e7, random.nextDouble());
            text.append("10.0.0.").append(random.nextInt(256)).append(" \"GET /page/");
            text.append((int) Math.pow(PATHS, random.nextDouble())).append(" HTTP/1.1\" 200 ");
            text.append(micros).append("us\n");
            sum += micros;
        }
        try (OutputStream packed = new GZIPOutputStream(file)) {
            packed.write(text.toString().getBytes(StandardCharsets.UTF_8));
        }
        return sum;
    }

    static void digest(String line) {
        Matcher matcher = LINE.matcher(line);
        if (!matcher.matches()) {
            throw new AssertionError("wrong line: " + line);
        }
        long micros = Long.parseLong(matcher.group(4));
        MICROS.merge(matcher.group(2), micros, Long::sum);
        if (micros > SLOW.first() && SLOW.add(micros)) {
            SLOW.pollFirst();
        }
    }

    static long process(int batch) {
        try {
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            long sum = generate(batch, file);
            try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(file.toByteArray()))) {
                new String(in.readAllBytes(), StandardCharsets.UTF_8)
                        .lines()
                        .forEach(ParallelLogDigest::digest);
            }
            return sum;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        int batches = (int) (BATCHES * (args.length > 0 ? Double.parseDouble(args[0]) : 1));
        ForkJoinPool pool = new ForkJoinPool(THREADS);
        for (long filler = 1; filler <= SLOWEST; filler++) {
            SLOW.add(-filler);
        }
        long start = System.nanoTime();
        long expected = pool.submit(()
                                            -> IntStream.range(0, batches)
                                                       .parallel()
                                                       .mapToLong(ParallelLogDigest::process)
                                                       .sum())
                                .get();
        long elapsed = System.nanoTime() - start;
        pool.shutdown();
        if (MICROS.values().stream().mapToLong(Long::longValue).sum() != expected || SLOW.size() != SLOWEST) {
            throw new AssertionError("wrong totals");
        }
        System.out.println("slowest_us=" + SLOW.last());
        System.out.println("elapsed_ms=" + elapsed / 1_000_000);
    }
}
