// jars: junit-jupiter-engine.jar junit-platform-console.jar picocli.jar junit4.jar testng.jar jcommander.jar
// One passing test in each framework, for bench/tests.c.
import org.junit.Rule;
import reweave.junit.Explore;
import reweave.junit.ExploreRule;

public class Timed {
    public static class Jupiter {
        @Explore
        @org.junit.jupiter.api.Test
        void sells() throws Exception {
            assert Tickets.race(true) == 1;
        }
    }

    public static class JUnit4 {
        @Rule public final ExploreRule explore = new ExploreRule();

        @org.junit.Test
        public void sells() throws Exception {
            assert Tickets.race(true) == 1;
        }
    }

    public static class TestNg {
        @Explore
        @org.testng.annotations.Test
        public void sells() throws Exception {
            assert Tickets.race(true) == 1;
        }
    }
}
