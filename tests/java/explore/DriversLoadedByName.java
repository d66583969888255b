// expect: deadlock
// says: waits for the initialisation of DriversLoadedByName$
// Two classes whose initialisers need each other are reached only through Class.forName.
public class DriversLoadedByName {
    static final class First { static int rank = Second.rank + 1; }

    static final class Second { static int rank = First.rank + 1; }

    private static void loadFirst() {
        try {
            Class.forName("DriversLoadedByName$First");
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws ClassNotFoundException, InterruptedException {
        Thread other = new Thread(DriversLoadedByName::loadFirst);
        other.start();
        Class.forName("DriversLoadedByName$Second", true, DriversLoadedByName.class.getClassLoader());
        other.join();
    }
}
