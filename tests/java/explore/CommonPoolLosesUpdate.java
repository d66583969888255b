// expect: exception
// says: races with plain-write of CommonPoolLosesUpdate.total
// The workers of a parallel stream share a plain counter.
import java.util.stream.IntStream;

public class CommonPoolLosesUpdate {
    private static int total;

    public static void main(String[] args) {
        IntStream.range(0, 8).parallel().forEach(i -> total++);
        assert total == 8 : "lost an update";
    }
}
