package shop;

/** It is final, so mocking it takes Mockito's inline agent. */
public final class Courier {
    public synchronized void send(String buyer) {
        throw new IllegalStateException("no parcel can go to " + buyer + " from here");
    }
}
