// jars: junit4.jar junit-jupiter-api.jar
// Tests with reweave's rule, one of which throws what cannot be serialised.
import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import org.junit.Rule;
import org.junit.Test;
import reweave.junit.Explore;
import reweave.junit.ExploreRule;

@Explore(schedules = 500, options = "--seed=1")
public class AnnotatedJUnit4 {
    @Rule public final ExploreRule explore = new ExploreRule();

    static class Oversold extends Exception {
        private static final long serialVersionUID = 1;

        @SuppressWarnings("serial") final Object witness = new Object();
    }

    @Test
    public void fails() throws Exception {
        if (Tickets.race(false) != 1) {
            throw new Oversold();
        }
    }

    @Test(timeout = 100, expected = IllegalMonitorStateException.class)
    @Explore(schedules = 5)
    public void passesByThrowing() throws Exception {
        assertEquals(1, Tickets.race(true));
        notify();
    }

    @Test
    public void isSkipped() {
        assumeTrue(false);
    }
}
