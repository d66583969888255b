// expect: exception
// says: an update was lost
// Filling large private arrays does not make the detector forget a field.
public class RaceAmongLargeArrays {
    private static int count;

    private static void fill() {
        int[] numbers = new int[100_000];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = i;
        }
    }

    private static void work() {
        fill();
        count++;
        fill();
    }

    public static void main(String[] args) throws InterruptedException {
        Thread first = new Thread(RaceAmongLargeArrays::work);
        Thread second = new Thread(RaceAmongLargeArrays::work);
        first.start();
        second.start();
        first.join();
        second.join();
        assert count == 2 : "an update was lost";
    }
}
