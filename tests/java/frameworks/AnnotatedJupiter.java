// jars: junit-jupiter-engine.jar junit-jupiter-params.jar junit-platform-console.jar picocli.jar
// Tests with reweave's annotations, none of whose parts may run in the JVM that starts them.
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reweave.junit.Explore;
import reweave.junit.Replay;

class AnnotatedJupiter {
    @BeforeEach
    void isInAChildWithTheParentsOptions() {
        assertTrue(System.getProperty("sun.java.command").startsWith("reweave."));
        assertEquals("given", System.getProperty("sample.option"));
        assertEquals("given", System.getProperty("sample.parameter"));
    }

    @Explore(schedules = 500, options = "--seed=1")
    @ParameterizedTest
    @ValueSource(booleans = false)
    void fails(boolean locks) throws Exception {
        assertEquals(1, Tickets.race(locks));
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Explore(schedules = 5)
    @Test
    @interface BriefTest {}

    @BriefTest
    @Timeout(value = 100, unit = TimeUnit.MILLISECONDS)
    void passes() throws Exception {
        assertEquals(1, Tickets.race(true));
    }

    static class Replayed {
        @Replay("replayed.rws")
        @Test
        void fails() throws Exception {
            assertEquals(1, Tickets.race(false));
        }

        @Replay("replayed.rws")
        @Test
        void hasTheWrongSchedule() {}
    }

    /** These are for -Dreweave. */
    static class Plain {
        @ParameterizedTest
        @ValueSource(ints = {1, 2})
        void failsTheSecondTime(int expected) throws Exception {
            assertEquals(expected, Tickets.race(true));
        }
    }
}
