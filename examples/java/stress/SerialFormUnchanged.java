// Instrumentation must be invisible to serialisation, reflection and stack traces. Prints the default
// serialVersionUID, members and modifiers of a class with synchronized methods, and digests them with its
// serial bytes into the last line, which must be the same with and without instrumentation.
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

public class SerialFormUnchanged {
    /** Has no serialVersionUID and no static initialiser: adding one, or any member, changes the UID. */
    @SuppressWarnings("serial")
    static final class Counter implements Serializable {
        private static int instances;
        private long count;
        volatile boolean dirty;

        static synchronized Counter create() {
            instances++;
            return new Counter();
        }

        public synchronized void add(long amount) {
            count += amount;
            dirty = true;
            notifyAll();
        }

        protected synchronized long awaitAtLeast(long target) throws InterruptedException {
            while (count < target) {
                wait();
            }
            return count;
        }

        synchronized StackTraceElement[] trace() {
            return new Throwable().getStackTrace();
        }
    }

    static List<String> shape(Class<?> type) {
        List<String> shape = new ArrayList<>();
        Arrays.stream(type.getDeclaredMethods()).forEach(method -> shape.add(method.toString()));
        Arrays.stream(type.getDeclaredFields()).forEach(field -> shape.add(field.toString()));
        Arrays.stream(type.getDeclaredConstructors())
                .forEach(constructor -> shape.add(constructor.toString()));
        Arrays.stream(type.getInterfaces()).forEach(implemented -> shape.add(implemented.toString()));
        Collections.sort(shape);
        return shape;
    }

    public static void main(String[] args) throws Exception {
        Counter counter = Counter.create();
        for (int t = 0; t < 4; t++) {
            new Thread(() -> {
                for (int i = 0; i < 1_000; i++) {
                    counter.add(1);
                }
            }).start();
        }
        counter.awaitAtLeast(4_000);

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(counter);
        }
        Counter copy =
                (Counter) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        copy.add(1);

        List<String> shape = shape(Counter.class);
        shape.forEach(System.out::println);
        StackTraceElement[] trace = copy.trace();
        System.out.printf("SerialFormUnchanged uid=%d add=[%s] create=[%s] shape=%08x bytes=%08x"
                        + " frames=%s,%s hasLine=%b count=%d%n",
                ObjectStreamClass.lookup(Counter.class).getSerialVersionUID(),
                Modifier.toString(Counter.class.getDeclaredMethod("add", long.class).getModifiers()),
                Modifier.toString(Counter.class.getDeclaredMethod("create").getModifiers()), shape.hashCode(),
                Arrays.hashCode(bytes.toByteArray()), trace[0].getMethodName(), trace[1].getMethodName(),
                trace[0].getLineNumber() > 0, copy.awaitAtLeast(0));
    }
}
