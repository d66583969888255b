package shop;

import java.util.concurrent.atomic.AtomicInteger;

/** The copies of one article that are left. */
public final class Stock {
    private final AtomicInteger left;
    private final Courier courier;

    public Stock(int copies, Courier courier) {
        this.left = new AtomicInteger(copies);
        this.courier = courier;
    }

    /** The bug: two buyers can both see the last copy. */
    public void sell(String buyer) {
        if (left.get() > 0) {
            left.decrementAndGet();
            courier.send(buyer);
        }
    }

    public void restock() {
        left.incrementAndGet();
    }

    public int left() {
        return left.get();
    }
}
