// Of two threads, the one that is started first is expected to be the first to write to a log.
public class StartOrderAssumed {
    public static void main(String[] args) throws InterruptedException {
        StringBuffer log = new StringBuffer();
        Thread opener = new Thread(() -> log.append("open "));
        Thread closer = new Thread(() -> log.append("close "));
        opener.start();
        closer.start();
        opener.join();
        closer.join();
        if (!log.toString().equals("open close ")) {
            throw new AssertionError(log);
        }
    }
}
