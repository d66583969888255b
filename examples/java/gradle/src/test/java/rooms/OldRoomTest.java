package rooms;

import static org.junit.Assert.assertEquals;

import org.junit.Rule;
import org.junit.Test;
import reweave.junit.ExploreRule;

/** A JUnit 4 test with the rule, which a plain {@code gradle test} explores. It is correct, and passes. */
public class OldRoomTest {
    @Rule public final ExploreRule explore = new ExploreRule();

    /** JUnit makes one for each test. */
    public OldRoomTest() {}

    @Test
    public void bothGuestsGetIn() throws InterruptedException {
        Room room = new Room(0);
        Thread porter = new Thread(room::admit, "porter");
        porter.start();
        room.admit();
        porter.join();
        assertEquals(2, room.guests());
    }
}
