// jars: lucene-core-8.7.0.jar
// Four threads index documents into one in-memory Lucene index, refreshing and querying a shared
// near-real-time searcher as they go while merges run in the background. Hit counts are checked
// against the generated text. Argument: scale (default 1).
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.SearcherManager;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;

public class LuceneIndexAndSearch {
    private static final int THREADS = 4;
    private static final int VOCABULARY = 5_000;
    private static final int DOCS_PER_THREAD = 10_000;

    static int word(SplittableRandom random) {
        double uniform = random.nextDouble();
        return (int) (uniform * uniform * VOCABULARY);
    }

    static Query term(int word) {
        return new TermQuery(new Term("body", "w" + word));
    }

    /** Returns, for each word, the number of this thread's documents that contain it. */
    static int[] work(IndexWriter writer, SearcherManager searchers, int thread, int docs)
            throws IOException {
        SplittableRandom random = new SplittableRandom(thread);
        int[] frequency = new int[VOCABULARY];
        int[] lastSeenIn = new int[VOCABULARY];
        Arrays.fill(lastSeenIn, -1);
        for (int doc = 0; doc < docs; doc++) {
            StringBuilder body = new StringBuilder();
            for (int i = 0; i < 50; i++) {
                int word = word(random);
                body.append('w').append(word).append(' ');
                if (lastSeenIn[word] != doc) {
                    lastSeenIn[word] = doc;
                    frequency[word]++;
                }
            }
            Document document = new Document();
            document.add(new StringField("id", thread + "/" + doc, Field.Store.YES));
            document.add(new TextField("body", body.toString(), Field.Store.NO));
            writer.addDocument(document);
            if (doc % 2_000 == 250 + 500 * thread) {
                searchers.maybeRefreshBlocking();
            }
            if (doc % 25 == 0) {
                search(searchers, word(random), word(random));
            }
        }
        return frequency;
    }

    static void search(SearcherManager searchers, int first, int second) throws IOException {
        Query query = new BooleanQuery.Builder()
                              .add(term(first), BooleanClause.Occur.SHOULD)
                              .add(term(second), BooleanClause.Occur.SHOULD)
                              .build();
        IndexSearcher searcher = searchers.acquire();
        try {
            for (ScoreDoc hit : searcher.search(query, 3).scoreDocs) {
                check(searcher.doc(hit.doc).get("id") != null, "stored id");
            }
        } finally {
            searchers.release(searcher);
        }
    }

    public static void main(String[] args) throws Exception {
        int docs = (int) (DOCS_PER_THREAD * (args.length > 0 ? Double.parseDouble(args[0]) : 1));
        ExecutorService executor = Executors.newFixedThreadPool(THREADS);
        long elapsed;
        try (Directory directory = new ByteBuffersDirectory();
                IndexWriter writer =
                        new IndexWriter(directory, new IndexWriterConfig(new StandardAnalyzer()));
                SearcherManager searchers = new SearcherManager(writer, null)) {
            List<Callable<int[]>> jobs = new ArrayList<>();
            for (int t = 0; t < THREADS; t++) {
                int thread = t;
                jobs.add(() -> work(writer, searchers, thread, docs));
            }
            long start = System.nanoTime();
            int[] expected = new int[VOCABULARY];
            for (Future<int[]> job : executor.invokeAll(jobs)) {
                int[] frequency = job.get();
                Arrays.setAll(expected, word -> expected[word] + frequency[word]);
            }
            writer.commit();
            searchers.maybeRefreshBlocking();
            elapsed = System.nanoTime() - start;

            IndexSearcher searcher = searchers.acquire();
            check(searcher.getIndexReader().numDocs() == THREADS * docs, "document count");
            for (int word = 0; word < VOCABULARY; word++) {
                check(searcher.count(term(word)) == expected[word], "hits for word " + word);
            }
            searchers.release(searcher);
        } finally {
            executor.shutdown();
        }
        System.out.println("documents=" + THREADS * docs);
        System.out.println("elapsed_ms=" + elapsed / 1_000_000);
    }

    private static void check(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError("wrong: " + what);
        }
    }
}
