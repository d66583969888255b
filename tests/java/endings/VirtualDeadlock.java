// jdk: 21
// Two virtual threads take two monitors in opposite orders.
import java.util.concurrent.Phaser;

public class VirtualDeadlock {
    private static final Phaser BOTH_HOLD_ONE = new Phaser(2);

    private static Thread lockBoth(String name, Object first, Object second) {
        return Thread.ofVirtual().name(name).start(() -> {
            synchronized (first) {
                System.out.println(name + " has one");
                BOTH_HOLD_ONE.arriveAndAwaitAdvance();
                synchronized (second) {
            System.out.println(name + " has both");
                }
    }
});
}

public static void main(String[] args) throws InterruptedException {
    Object left = new Object();
    Object right = new Object();
    lockBoth("west", left, right);
    lockBoth("east", right, left).join();
}
}
