// Each way of holding a monitor, in a method whose name starts with "locked", called often enough to be
// compiled. It keeps to the language of Java 1.3, for which ecj compiles `finally` to jsr and ret.
public class MonitorShapes {
    private static final int ROUNDS = 3000;
    private static final Object OUTER = new Object();
    private static final Object INNER = new Object();
    private static final RuntimeException FAILURE = new RuntimeException();
    private static long shared;
    private volatile long total;
    private final int[] counts = new int[2];

    synchronized void lockedMethod(int i) {
        counts[i & 1]++;
    }

    static synchronized long lockedStaticMethod(int i) {
        if (i % 3 == 0) {
            return shared;
        }
        return shared += i;
    }

    synchronized double lockedThrowingMethod(int i) {
        if (i % 5 == 0) {
            throw FAILURE;
        }
        return i / 2.0;
    }

    void lockedBlock(int i) {
        synchronized (OUTER) {
            total += i;
        }
    }

    int lockedNestedBlocks(int i) {
        synchronized (OUTER) {
            synchronized (INNER) {
                if (i % 7 == 0) {
                    return 1;
                }
                shared++;
            }
            return 2;
        }
    }

    synchronized void lockedBlockInMethod(int i) {
        synchronized (INNER) {
            total += lockedStaticMethod(i);
        }
    }

    void lockedBlockInLoop(int i) {
        for (int step = 0; step < 4; step++) {
            synchronized (OUTER) {
                switch ((i + step) % 4) {
                    case 0:
                        continue;
                    case 1:
                        return;
                    default:
                        total++;
                }
            }
        }
    }

    void lockedBlockInTry(int i) {
        try {
            synchronized (OUTER) {
                total += (long) lockedThrowingMethod(i);
            }
        } catch (RuntimeException e) {
            total--;
        }
    }

    synchronized int lockedFinallyInMethod(int i) {
        try {
            return counts[i & 1];
        } finally {
            total++;
        }
    }

    int lockedFinallyInBlock(int i) {
        synchronized (INNER) {
            try {
                return counts[i & 1];
            } finally {
                total++;
            }
        }
    }

    public static void main(String[] args) {
        MonitorShapes shapes = new MonitorShapes();
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            shapes.lockedMethod(i);
            shapes.lockedBlock(i);
            shapes.lockedBlockInMethod(i);
            shapes.lockedBlockInLoop(i);
            shapes.lockedBlockInTry(i);
            sum += shapes.lockedNestedBlocks(i) + shapes.lockedFinallyInMethod(i)
                    + shapes.lockedFinallyInBlock(i);
        }
        System.out.println("result " + (sum + shared + shapes.total));
    }
}
