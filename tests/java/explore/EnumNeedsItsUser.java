// expect: deadlock
// says: waits for the initialisation of EnumNeedsItsUser$
// An enum holds nothing mutable, but its initialiser uses a class whose own initialiser uses the enum.
public class EnumNeedsItsUser {
    static final class Settings {
        static Size usual = Size.SMALL;

        static int unit() {
            return 1;
        }
    }

    enum Size {
        SMALL(Settings.unit());

        final int bytes;

        Size(int bytes) {
            this.bytes = bytes;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread other = new Thread(() -> Size.SMALL.name());
        other.start();
        Settings.unit();
        other.join();
    }
}
