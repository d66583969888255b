// Threads call one class through a proxy, and race to load and initialise it in a loader of their own.
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

public class ProxiesAndLoaders {
    private static final String PLUGIN = "ProxiesAndLoaders$Plugin";

    public static class Plugin implements IntSupplier {
        private static final AtomicInteger CALLS = new AtomicInteger();

        @Override
        public int getAsInt() {
            return CALLS.incrementAndGet();
        }
    }

    static class Loader extends ClassLoader {
        Loader() {
            super(null);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (InputStream in = getSystemResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Loader loader = new Loader();
        Workers.race(worker -> {
            Object plugin = Class.forName(PLUGIN, true, loader).getConstructor().newInstance();
            IntSupplier proxy =
                    (IntSupplier) Proxy.newProxyInstance(loader, new Class<?>[] {IntSupplier.class},
                            (self, method, values) -> method.invoke(plugin, values));
            return IntStream.generate(proxy).limit(500).reduce(1, (hash, next) -> 31 * hash + next);
        });
    }
}
