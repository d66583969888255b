// expect: deadlock
// System.exit waits for ever if the shutdown hooks are already running.
public class HookCallsExit {
    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.exit(0)));
        System.exit(0);
    }
}
