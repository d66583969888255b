// jars: testng.jar jcommander.jar
// Each test's name says what must become of it.
import static org.testng.Assert.assertEquals;

import java.util.concurrent.CountDownLatch;
import org.testng.SkipException;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

public class TestNgSamples {
    public abstract static class Contract {
        boolean isBroken;

        @DataProvider(indices = 1)
        public Object[][] onlyTheSecond() {
            return new Object[][] {{false}, {true}};
        }

        @Test(dataProvider = "onlyTheSecond")
        public void failsWhenMadeByAFactory(boolean isSecond) {
            assertEquals(isSecond && isBroken, false);
        }
    }

    public static class Product extends Contract {}

    public static class Maker {
        @Factory
        public Object[] make() {
            Product product = new Product();
            product.isBroken = true;
            return new Object[] {product};
        }
    }

    private static int setUps;
    private boolean isPrepared;

    @BeforeClass
    public void beforeClass() {
        setUps++;
    }

    @AfterClass
    public void afterClass() {
        assertEquals(setUps, 1);
    }

    @Test(timeOut = 100, expectedExceptions = IllegalMonitorStateException.class)
    public void passesInTimeByThrowing() throws Exception {
        isPrepared = true;
        Tickets.dawdle();
        notify();
    }

    @Test(dependsOnMethods = "passesInTimeByThrowing")
    public void passesAfterAnother() {
        assertEquals(isPrepared, true);
    }

    @Test(timeOut = 30_000)
    public void failsByItsTimeout() throws Exception {
        new CountDownLatch(1).await();
    }

    @Test
    public void skippedByException() {
        throw new SkipException("no moon");
    }

    @Test(enabled = false)
    public void skippedAsDisabled() {}

    @DataProvider
    public Object[][] locking() {
        return new Object[][] {{false}, {true}};
    }

    @Test(dataProvider = "locking")
    public void failsTheFirstTime(boolean locks) throws Exception {
        assertEquals(Tickets.race(locks), 1);
    }

    @DataProvider
    public Object[][] broken() {
        throw new IllegalStateException("no data");
    }

    @Test(dataProvider = "broken")
    public void failsForLackOfData(int unused) {}
}
