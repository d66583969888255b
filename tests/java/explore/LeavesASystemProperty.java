// expect: pass
// options: --schedules 4
// says: new JVM for each schedule
// State that the JDK keeps outlives a schedule, and must not be taken for a failure.
public class LeavesASystemProperty {
    public static void main(String[] args) {
        assert System.setProperty("already.run", "yes") == null;
    }
}
