// expect: exception
// It fails in one order of a hash table, which the fresh JVM must have too although it hashes other objects.
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

public class FailsByHashOrder {
    private final int rank;

    private FailsByHashOrder(int rank) {
        this.rank = rank;
    }

    public static void main(String[] args) {
        Set<FailsByHashOrder> table = new HashSet<>();
        // The race detector gives these a hash, but does not run in every schedule.
        List<int[]> others = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            others.add(new int[] {i});
            table.add(new FailsByHashOrder(i));
        }
        List<Integer> order = new ArrayList<>();
        table.forEach(item -> order.add(item.rank));
        assert !order.subList(0, 2).equals(List.of(3, 1)) : order;
    }
}
