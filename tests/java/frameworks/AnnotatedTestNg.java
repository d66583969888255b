// jars: testng.jar jcommander.jar junit-jupiter-api.jar
// Tests with reweave's annotation, whose listener TestNG finds by itself.
import static org.testng.Assert.assertEquals;

import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import reweave.junit.Explore;

public class AnnotatedTestNg {
    @DataProvider
    public Object[][] locking() {
        return new Object[][] {{true}, {false}};
    }

    @Explore(schedules = 100, options = "--seed=1")
    @Test(dataProvider = "locking")
    public void failsTheSecondTime(boolean locks) throws Exception {
        assertEquals(Tickets.race(locks), 1);
    }

    @Explore(schedules = 5)
    @Test(expectedExceptions = IllegalMonitorStateException.class)
    public void passesByThrowing() {
        notify();
    }
}
