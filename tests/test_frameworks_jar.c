/* The jar in junit/, under each framework's own runner, with nothing else of reweave's in reach. */
#include "common/memory.h"
#include "common/outcome.h"
#include "tests/support/example.h"
#include "tests/support/trial.h"

#define OPTIONS "-Dreweave.jobs=1 -Dreweave.no-shrink -Dsample.option=given"
#define CONSOLE                                                                                              \
    "org.junit.platform.console.ConsoleLauncher --disable-ansi-colors --config=sample.parameter=given -c "
#define REPLAY_WORDS "replay it with: "

/* Runs a framework's runner on the trial's line, with a copy of the jar. */
static const struct process *run_runner(struct trial *trial, int status, const char *options,
                                        const char *runner)
{
    char *class_path = example_class_path(trial->line);
    size_t size;
    void *jar = file_read(BUILD_DIR "/lib/reweave-junit.jar", &size);

    file_write(scratch_path(&trial->scratch, "glue.jar"), jar, size);
    const struct process *process =
        trial_run(trial, status, "java " OPTIONS " %s -cp %s:glue.jar %s", options, class_path, runner);

    free(jar);
    free(class_path);
    return process;
}

/* The command comes from the failure's message, which the runner prints on standard output. */
static void assert_replays(struct trial *trial, const struct process *failed, const char *words)
{
    const char *command = strstr(failed->out, REPLAY_WORDS);

    assert_non_null(command);
    command += strlen(REPLAY_WORDS);
    assert_contains(trial_run(trial, EXIT_FAILED, "%.*s", (int)strcspn(command, "\n"), command)->err, words);
}

static void jupiter_explores_annotated_tests(struct trial *trial)
{
    const struct process *run = run_runner(trial, 1, "", CONSOLE "AnnotatedJupiter");

    assert_contains(run->err, "no failure in 5 schedules");
    assert_contains(run->out, "1 tests successful");
    assert_contains(run->out, "1 tests failed");
    assert_contains(run->out, "Caused by: org.opentest4j.AssertionFailedError: expected: <1> but was: <2>");
    assert_replays(trial, run, "reproduced an uncaught exception");
}

static void jupiter_replays_a_schedule(struct trial *trial)
{
    char *class_path = example_class_path(trial->line);

    assert_contains(run_runner(trial, 1, "", CONSOLE "AnnotatedJupiter$Replayed")->out, "replayed.rws");
    trial_run(trial, EXIT_FAILED,
              "reweave test --java %s --seed 1 --jobs 1 --schedules 500 --no-shrink -o replayed.rws -cp %s "
              "AnnotatedJupiter$Replayed#fails",
              trial->jdk->java, class_path);
    const struct process *run = run_runner(trial, 1, "", CONSOLE "AnnotatedJupiter$Replayed");

    assert_contains(run->out, "2 tests failed");
    assert_contains(run->out, "not a schedule of this test");
    assert_contains(run->out, "replayed replayed.rws, and reproduced");
    assert_contains(run->out, "Caused by: org.opentest4j.AssertionFailedError");
    free(class_path);
}

static void a_property_takes_over_unchanged_tests(struct trial *trial)
{
    const struct process *run = run_runner(trial, 1, "-Dreweave=record", CONSOLE "AnnotatedJupiter$Plain");

    assert_contains(run->out, "1 tests successful");
    assert_contains(run->out, "1 tests failed");
    assert_false(file_exists(
        scratch_path(&trial->scratch, "target/reweave/AnnotatedJupiter_Plain.failsTheSecondTime.1.rws")));
    assert_replays(trial, run, "expected: <2> but was: <1>");

    assert_contains(run_runner(trial, UINT8_MAX, "-Dreweave=explor", CONSOLE "AnnotatedJupiter$Plain")->err,
                    "-Dreweave must be explore, record, off or a .rws file");
}

static void junit4_explores_by_a_rule(struct trial *trial)
{
    const struct process *run = run_runner(trial, 1, "", "org.junit.runner.JUnitCore AnnotatedJUnit4");

    assert_contains(run->out, "Tests run: 3,  Failures: 1");
    assert_contains(run->out, "Caused by: AnnotatedJUnit4$Oversold");
    assert_contains(run->err, "skipped: ");
    assert_replays(trial, run, "AnnotatedJUnit4$Oversold");
}

static void testng_explores_annotated_tests(struct trial *trial)
{
    const struct process *run =
        run_runner(trial, 1, "", "org.testng.TestNG -verbose 2 -testclass AnnotatedTestNg");

    assert_contains(run->out, "Total tests run: 3, Failures: 1, Skips: 0");
    assert_contains(run->out, "FAILED: failsTheSecondTime(false)");
    assert_contains(run->out, "Caused by: java.lang.AssertionError: expected [1] but found [2]");
    assert_replays(trial, run, "expected [1] but found [2]");
}

static void the_jar_carries_its_libraries(struct trial *trial)
{
    char *jar = realpath(BUILD_DIR "/lib/reweave-junit.jar", NULL);

    assert_contains(trial_run(trial, EXIT_PASSED, "java -jar %s --version", jar)->out, "reweave ");
    const struct process *listing = trial_run(
        trial, 0, "/usr/bin/find cache ( -name reweave -o -name libreweave.so ) -type f -exec ldd {} ;");

    assert_contains(listing->out, "libzip.so");
    for (const char *line = listing->out; (line = strstr(line, "\tlib")); line++) {
        char *text = memory_format("%.*s", (int)strcspn(line, "\n"), line);

        if (!strstr(text, "libc.so") && !strstr(text, "libm.so"))
            assert_contains(text, "/cache/reweave/");
        free(text);
    }
    free(jar);
}

int main(int argc, char **argv)
{
    TRIALS_ADD_ONCE(jupiter_explores_annotated_tests, "AnnotatedJupiter", NULL);
    TRIALS_ADD_ONCE(jupiter_replays_a_schedule, "AnnotatedJupiter", NULL);
    TRIALS_ADD_ONCE(a_property_takes_over_unchanged_tests, "AnnotatedJupiter", NULL);
    TRIALS_ADD_ONCE(junit4_explores_by_a_rule, "AnnotatedJUnit4", NULL);
    TRIALS_ADD_ONCE(testng_explores_annotated_tests, "AnnotatedTestNg", NULL);
    TRIALS_ADD_ONCE(the_jar_carries_its_libraries, "Tickets", NULL);
    return trials_run(argc > 1 ? argv[1] : NULL);
}
