// expect: pass
// A class fails to initialise in every schedule, as one does that probes for an optional library.
public class InitialiserThrows {
    static class Optional { static int version = Integer.parseInt("absent"); }

    static volatile int wrapped;

    static void probe() {
        try {
            throw new AssertionError("initialised, as version " + Optional.version);
        } catch (ExceptionInInitializerError e) {
            assert e.getCause() instanceof NumberFormatException;
            wrapped++;
        } catch (NoClassDefFoundError e) {
            // Every use but the first gets this.
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread other = new Thread(InitialiserThrows::probe);
        other.start();
        probe();
        other.join();
        assert wrapped == 1;
    }
}
