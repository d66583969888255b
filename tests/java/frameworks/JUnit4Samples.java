// jars: junit4.jar
// Each test's name says what must become of it.
import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.After;
import org.junit.AfterClass;
import org.junit.Before;
import org.junit.BeforeClass;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

public class JUnit4Samples {
    private static String steps = "";

    @BeforeClass
    public static void beforeClass() {
        steps += "A";
    }

    @Before
    public void before() {
        steps += "b";
    }

    @After
    public void after() {
        steps += "c";
    }

    @AfterClass
    public static void afterClass() {
        assertEquals(steps.length() == 1 ? "A" : "Abc", steps);
    }

    @Test(timeout = 100, expected = IllegalMonitorStateException.class)
    public void passesInTimeByThrowing() throws Exception {
        Tickets.dawdle();
        notify();
    }

    @Test
    public void passesByHandlingAnException() throws Exception {
        Thread thrower = new Thread(this::notify);
        thrower.setUncaughtExceptionHandler((thread, thrown) -> {});
        thrower.start();
        thrower.join();
    }

    @Test
    public void failsInAnotherThread() throws Exception {
        Thread thrower = new Thread(this::notify, "thrower");
        thrower.start();
        thrower.join();
    }

    @Test
    public void failsByDeadlock() throws Exception {
        new CountDownLatch(1).await();
    }

    @Test
    public void failsByExiting() {
        System.exit(0);
    }

    @Test
    public void skippedByAssumption() {
        assumeTrue("no moon", false);
    }

    @Test
    @Ignore("not today")
    public void skippedAsIgnored() {}

    @RunWith(Parameterized.class)
    public static class WithParameters {
        @Parameterized.Parameter public boolean locks;

        @Parameterized.Parameters(name = "locks: {0} \u00e9*")
        public static List<Boolean> parameters() {
            return List.of(false, true);
        }

        @Test
        public void failsTheFirstTime() throws Exception {
            assertEquals(1, Tickets.race(locks));
        }
    }

    public static class InTheOldStyle extends junit.framework.TestCase {
        public void testFails() throws Exception {
            assertEquals(1, Tickets.race(false));
        }

        public void testHalts() {
            Runtime.getRuntime().halt(0);
        }
    }
}
