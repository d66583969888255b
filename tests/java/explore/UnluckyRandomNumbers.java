// expect: exception
// The failure needs particular random numbers, which the schedule must therefore hold.
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

public class UnluckyRandomNumbers {
    public static void main(String[] args) {
        UUID id = UUID.randomUUID();
        int sum = (id.hashCode() & 3) + new Random().nextInt(2) + ThreadLocalRandom.current().nextInt(2)
                + (int) (2 * Math.random());
        System.out.println(id + " at " + System.currentTimeMillis() + " by " + new Object());
        assert sum != 0;
    }
}
