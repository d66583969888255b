// Draws from each of the JDK's generators that seeds itself.
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

public class RandomNumbers {
    public static void main(String[] args) throws InterruptedException {
        Workers.race(worker -> {
            List<Integer> cards = new ArrayList<>(List.of(1, 2, 3, 4, 5, 6, 7, 8));
            Collections.shuffle(cards);
            return List.of(cards, Math.random(), StrictMath.random(), new Random().nextInt(),
                    new SplittableRandom().nextLong(), ThreadLocalRandom.current().nextGaussian());
        });
    }
}
