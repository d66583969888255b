package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.mock;

import org.junit.jupiter.api.Test;
import reweave.junit.Explore;

/** With the annotation, a plain {@code mvn test} finds the bug. */
class ExploredStockTest {
    @Test
    @Explore
    void stockNeverGoesNegative() throws InterruptedException {
        Stock stock = new Stock(1, mock(Courier.class));
        Thread other = new Thread(() -> stock.sell("second"), "second buyer");
        other.start();
        stock.sell("first");
        other.join();
        assertEquals(0, stock.left());
    }
}
