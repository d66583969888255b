import java.util.HashMap;
import java.util.Map;

/** A thread finds a key that a later turn puts into an unsynchronized map. */
public final class RacyMapRead {
    public static void main(String[] args) throws InterruptedException {
        Map<String, String> settings = new HashMap<>();
        Gate gate = new Gate();

        settings.put("size", "large");
        Runnable reader = () -> {
            gate.stop();
            String colour = settings.get("colour");
            System.out.println(colour);
        };
        Gate.race(reader, () -> {
            gate.awaitArrival();
            settings.put("colour", "green");
            gate.unseenOpen();
        });
    }
}
