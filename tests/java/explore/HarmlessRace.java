// expect: pass
// says: (HarmlessRace.java:8) races with plain-write of HarmlessRace.hint at HarmlessRace.main
// A race is reported with both its lines, but is no failure.
public class HarmlessRace {
    private static int hint;

    public static void main(String[] args) throws InterruptedException {
        Thread other = new Thread(() -> hint = 1);
        other.start();
        hint = 2;
        other.join();
    }
}
