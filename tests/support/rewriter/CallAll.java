// Usage: CallAll ROUNDS FAILING_HOOK CLASS...
//
// Calls each method (Object lock, int n) of each class with n from 0 to 2, and prints how the calls of
// the last round ended. Standard error tells whether the bridge was called.
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;

public class CallAll {
    static String call(Object receiver, Method method, int n) throws IllegalAccessException {
        Object lock = new Object();
        String outcome;
        SyncPointRecorder.open = 0;
        try {
            outcome = method.invoke(receiver, lock, n).toString();
        } catch (InvocationTargetException e) {
            outcome = e.getCause().getClass().getSimpleName();
        }
        if (Thread.holdsLock(lock) || Thread.holdsLock(receiver) || Thread.holdsLock(receiver.getClass())) {
            return "LOCKED";
        }
        return SyncPointRecorder.open == 0 || !SyncPointRecorder.failingHook.isEmpty() ? outcome : "UNPAIRED";
    }

    static void callAll(Class<?> type, int rounds) throws ReflectiveOperationException {
        Object receiver = type.getConstructor().newInstance();
        Method[] methods = type.getDeclaredMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName));
        for (Method method : methods) {
            if (method.isSynthetic()) {
                continue;
            }
            String[] outcomes = new String[3];
            for (int i = 0; i < rounds * outcomes.length; i++) {
                outcomes[i % outcomes.length] = call(receiver, method, i % outcomes.length);
            }
            System.out.println(method.getName() + ": " + String.join(" ", outcomes));
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        SyncPointRecorder.failingHook = args[1];
        for (String name : Arrays.copyOfRange(args, 2, args.length)) {
            callAll(Class.forName(name), Integer.parseInt(args[0]));
        }
        System.err.println(SyncPointRecorder.calls > 0 ? "the bridge was called" : "no hook ran");
    }
}
