package reweave.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test, or each test of a class, under one schedule after another, and fails it if any fails. It goes
 * beside the framework's own annotation, such as {@code @Test}. JUnit 4 also needs {@link ExploreRule}.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@ExtendWith(ExploreExtension.class)
public @interface Explore {
    /** How long to search. Zero leaves it to {@code reweave.yaml} and the command's default. */
    double seconds() default 0;

    /** The most schedules to run. Zero leaves it likewise. */
    long schedules() default 0;

    /** Any other options of {@code reweave test}, such as {@code "--seed=7"} or {@code "--fail-on-race"}. */
    String[] options() default {};
}
