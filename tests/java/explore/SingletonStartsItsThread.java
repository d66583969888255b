// expect: pass
// An instance escapes to a thread during its class's initialiser, so that thread must wait for it.
public class SingletonStartsItsThread {
    static final class Service implements Runnable {
        static final Service INSTANCE = new Service();
        static final StringBuffer LOG = new StringBuffer("ready");
        final Thread thread = new Thread(this);

        Service() {
            thread.start();
        }

        @Override
        public void run() {
            assert LOG.length() > 0;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Service.INSTANCE.thread.join();
    }
}
