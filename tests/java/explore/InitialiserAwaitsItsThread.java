// expect: deadlock
// says: waits for the initialisation of InitialiserAwaitsItsThread$Service
// An initialiser joins a thread that needs the class.
public class InitialiserAwaitsItsThread {
    static final class Service extends Thread {
        static int started;

        static {
            Service service = new Service();
            service.start();
            try {
                service.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }

        @Override
        public void run() {
            started++;
        }
    }

    public static void main(String[] args) {
        System.out.println(Service.started);
    }
}
