// jdk: 17
// Prints identity hashes, and tables whose order depends on them.
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;

public class IdentityKeys {
    /** JDK 17 changes how it calls a method by reflection after 15 calls. */
    private static final int CALLS = 40;

    enum Suit {
        CLUBS,
        DIAMONDS,
        HEARTS,
        SPADES {}
    }

    record Card(Suit suit, Object deck, Class<?> type) {}

    static long hashIndirectly() throws ReflectiveOperationException {
        ToIntFunction<Object> reference = Object::hashCode;
        Method virtual = Object.class.getMethod("hashCode");
        Method identity = System.class.getMethod("identityHashCode", Object.class);
        long digest = 0;
        for (int i = 0; i < CALLS; i++) {
            digest = 31 * digest + reference.applyAsInt(new int[0]) + (Integer) virtual.invoke(new Object())
                    + (Integer) identity.invoke(null, new Object());
        }
        return digest;
    }

    public static void main(String[] args) throws InterruptedException {
        Object shared = new Object();
        Workers.race(worker -> {
            Map<Object, Suit> byIdentity = new IdentityHashMap<>();
            Set<Object> mixed = new HashSet<>();
            for (Suit suit : Suit.values()) {
                byIdentity.put(new Object(), suit);
                mixed.addAll(List.of(suit, suit.getClass(), new Card(suit, shared, String.class)));
            }
            return List.of(byIdentity, mixed, Set.of(Suit.values()), hashIndirectly());
        });
    }
}
