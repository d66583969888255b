// Places orders with the OrderService whose port is in the file "port", from several threads, until it fails.
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

public class OrderClient {
    public static void main(String[] args) throws IOException, InterruptedException {
        String service = "http://127.0.0.1:" + Files.readString(Path.of("port"));
        Workers.race(worker -> {
            for (int orders = 0;; orders++) {
                URI order = URI.create(service + "/orders?item=item-" + worker + "-" + orders);
                try (InputStream receipt = order.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
                    receipt.readAllBytes();
                } catch (IOException e) {
                    return orders;
                }
            }
        });
    }
}
