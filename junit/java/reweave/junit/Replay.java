package reweave.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs a test exactly as a schedule says. The test fails if the run does, or if it leaves the schedule. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@ExtendWith(ExploreExtension.class)
public @interface Replay {
    /** The schedule: a file, or else a resource beside the test class or at the root of the class path. */
    String value();
}
