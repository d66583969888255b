package rooms;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An ordinary test. {@code gradle test -Dreweave=explore} shows that a swap can deadlock. */
class RoomTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nobodyIsLost(boolean swaps) throws InterruptedException {
        Room east = new Room(2);
        Room west = new Room(2);
        Thread porter = new Thread(() -> (swaps ? west : east).moveGuestTo(swaps ? east : west), "porter");
        porter.start();
        east.moveGuestTo(west);
        porter.join();
        assertEquals(4, east.guests() + west.guests());
    }
}
