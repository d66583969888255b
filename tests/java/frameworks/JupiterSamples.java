// jars: junit-jupiter-api.jar junit-jupiter-engine.jar junit-jupiter-params.jar
// Each test's name says what must become of it.
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JupiterSamples {
    private static String steps = "";

    @BeforeAll
    static void beforeAll() {
        steps += "A";
    }

    @BeforeEach
    void beforeEach() {
        steps += "b";
    }

    @AfterEach
    void afterEach() {
        steps += "c";
    }

    @AfterAll
    static void afterAll() {
        assertEquals("Abc", steps);
    }

    @Test
    @Timeout(value = 100, unit = TimeUnit.MILLISECONDS)
    void passesInTimeAndLeavesAPool() throws Exception {
        Tickets.dawdle();
        assertTimeoutPreemptively(Duration.ofMillis(50), Tickets::dawdle);
        assertThrows(IllegalMonitorStateException.class, this::notify);
        Executors.newFixedThreadPool(1).submit(() -> {}).get();
    }

    @Test
    @Timeout(30)
    void failsByItsTimeout() throws Exception {
        new CountDownLatch(1).await();
    }

    @Test
    void skippedByAssumption() {
        assumeTrue(false, "no moon");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void failsTheFirstTime(boolean locks) throws Exception {
        assertEquals(1, Tickets.race(locks));
    }

    @TestFactory
    List<DynamicNode> failsInItsSecondStep() {
        DynamicTest racy = DynamicTest.dynamicTest("racy", () -> assertEquals(1, Tickets.race(false)));
        return List.of(DynamicTest.dynamicTest("idle", () -> {}),
                DynamicContainer.dynamicContainer("box", List.of(racy)));
    }

    @Disabled("not today")
    static class Idle {
        static {
            System.loadLibrary("absent");
        }

        @Test
        void skippedAsDisabled() {}
    }

    @Nested
    class Inner {
        @Test
        void failsWhenNested() throws Exception {
            assertEquals(1, Tickets.race(false));
        }
    }
}
