// Walks methods as a test framework does, and initialises no class by that.
import java.lang.reflect.Method;

public class MethodsInOrder {
    static final class Idle {
        static {
            System.setProperty("idle", "initialised");
        }

        synchronized void quagga() {}
        void okapi() {}
        void okapi(int overloaded) {}
        void tapir() {}
        void axolotl() {}
    }

    public static void main(String[] args) {
        StringBuilder names = new StringBuilder();
        for (Method method : Idle.class.getDeclaredMethods()) {
            names.append(method.getName()).append(method.getParameterCount());
        }
        if (System.getProperty("idle") != null
                || !names.toString().equals("axolotl0okapi0okapi1quagga0tapir0")) {
            throw new AssertionError(names + ", " + System.getProperty("idle"));
        }
        System.out.println(names);
    }
}
