package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.ArgumentMatchers.anyString;
import static org.mockito.Mockito.verify;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.mockito.Mock;
import org.mockito.junit.jupiter.MockitoExtension;

/** Ordinary tests, which nearly always pass. {@code mvn test -Dreweave=explore} shows that one can fail. */
@ExtendWith(MockitoExtension.class)
class StockTest {
    @Mock Courier courier;

    @Test
    void lastCopyIsSoldOnce() throws InterruptedException {
        Stock stock = new Stock(1, courier);
        Thread other = new Thread(() -> stock.sell("second"), "second buyer");
        other.start();
        stock.sell("first");
        other.join();
        verify(courier).send(anyString());
    }

    @Test
    void restockingLosesNothing() throws InterruptedException {
        Stock stock = new Stock(1, courier);
        Thread supplier = new Thread(stock::restock, "supplier");
        supplier.start();
        stock.sell("first");
        supplier.join();
        assertEquals(1, stock.left());
    }
}
