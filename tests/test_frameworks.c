/* `reweave test` on unchanged JUnit 5, JUnit 4 and TestNG tests, with Debian's releases of those. */
#include "common/memory.h"
#include "report/results_reader.h"
#include "tests/support/example.h"
#include "tests/support/trial.h"

/* Budgets are in schedules, not seconds, so that a slow machine changes nothing. */
#define BUDGET "--seed 1 --jobs 1 --schedules 60 --no-shrink"
#define REPORT "report.json"

struct expectation {
    const char *name;
    /* An outcome's name, or "skipped". */
    const char *verdict;
    /* Part of the summary. */
    const char *words;
};

struct sample {
    const char *operands;
    int status;
    struct expectation rows[12];
};

static const struct sample JUPITER = {
    "JupiterSamples JupiterSamples$Idle",
    EXIT_FAILED,
    {
        {"passesInTimeAndLeavesAPool", "pass", ""},
        {"failsByItsTimeout", "exception", "timed out after 30 seconds"},
        {"skippedByAssumption", "skipped", "no moon"},
        {"skippedAsDisabled", "skipped", "not today"},
        {"failsTheFirstTime(boolean)[1]", "exception", "expected: <1> but was: <2>"},
        {"failsTheFirstTime(boolean)[2]", "pass", ""},
        {"failsInItsSecondStep", "exception", "expected: <1> but was: <2>"},
        {"failsWhenNested", "exception", "expected: <1> but was: <2>"},
    },
};

static const struct sample JUNIT4 = {
    "JUnit4Samples JUnit4Samples$WithParameters JUnit4Samples$InTheOldStyle",
    EXIT_TROUBLE,
    {
        {"passesInTimeByThrowing", "pass", ""},
        {"passesByHandlingAnException", "pass", ""},
        {"failsInAnotherThread", "exception", "\"thrower\": java.lang.IllegalMonitorStateException"},
        {"failsByDeadlock", "deadlock", "a deadlock"},
        {"failsByExiting", "exception", "System.exit was called"},
        {"skippedByAssumption", "skipped", "no moon"},
        {"skippedAsIgnored", "skipped", "not today"},
        {"failsTheFirstTime[locks: false \u00e9*]", "exception", "expected:<1> but was:<2>"},
        {"failsTheFirstTime[locks: true \u00e9*]", "pass", ""},
        {"testFails", "exception", "expected:<1> but was:<2>"},
        {"testHalts", "error", "halted before the test had ended"},
    },
};

static const struct sample TESTNG = {
    "TestNgSamples",
    EXIT_FAILED,
    {
        {"passesInTimeByThrowing", "pass", ""},
        {"passesAfterAnother", "pass", ""},
        {"failsByItsTimeout", "exception", "didn't finish within the time-out 30000"},
        {"skippedByException", "skipped", "no moon"},
        {"skippedAsDisabled", "skipped", "disabled"},
        {"failsTheFirstTime[1]", "exception", "expected [1] but found [2]"},
        {"failsTheFirstTime[2]", "pass", ""},
        {"failsWhenMadeByAFactory", "exception", "expected [false] but found [true]"},
        {"failsForLackOfData", "exception", "no data"},
    },
};

/* Runs `reweave test` with the class path of the trial's line, and returns what it said. */
static const char *test_with(struct trial *trial, int status, const char *options, const char *operands)
{
    char *class_path = example_class_path(trial->line);
    const struct process *process =
        trial_run(trial, status, "reweave test --java %s --json " REPORT " %s -cp %s %s", trial->jdk->java,
                  options, class_path, operands);

    free(class_path);
    return process->err;
}

static struct test_results read_report(struct trial *trial)
{
    struct test_results results = {0};
    struct error error;
    size_t size;
    char *bytes = file_read(scratch_path(&trial->scratch, REPORT), &size);

    if (!results_read(bytes, size, &results, &error))
        fail_msg("%s", error.message);
    free(bytes);
    return results;
}

static void check_row(struct trial *trial, const struct test_results *results,
                      const struct expectation *expected)
{
    const struct test_result *row = results->items;

    while (row < results->items + results->count && strcmp(row->name, expected->name) != 0)
        row++;
    if (row == results->items + results->count)
        fail_msg("there is no row for %s", expected->name);
    if (strcmp(row->is_skipped ? "skipped" : outcome_name(row->outcome), expected->verdict) != 0)
        fail_msg("%s should be %s:\n%s", expected->name, expected->verdict, row->details);
    assert_contains(row->summary, expected->words);
    assert_int_equal(*row->file && file_exists(scratch_path(&trial->scratch, "%s", row->file)),
                     outcome_exit_status(row->outcome) == EXIT_FAILED);
}

static void each_test_gets_its_verdict(struct trial *trial)
{
    const struct sample *sample = trial->row;
    size_t count = 0;

    test_with(trial, sample->status, BUDGET, sample->operands);
    struct test_results results = read_report(trial);

    for (; sample->rows[count].name; count++)
        check_row(trial, &results, &sample->rows[count]);
    assert_int_equal(results.count, count);
    test_results_free(&results);
}

static void a_failure_is_shrunk_and_replays(struct trial *trial)
{
    static const char TEST[] = "JUnit4Samples$InTheOldStyle#testFails";

    assert_contains(test_with(trial, EXIT_FAILED, "--seed 1 --jobs 1 --schedules 60 -o one.rws", TEST),
                    "it takes 1 preemption:");
    struct test_results results = read_report(trial);

    assert_contains(results.items->signature,
                    "junit.framework.AssertionFailedError at JUnit4Samples$InTheOldStyle.");
    test_results_free(&results);
    assert_contains(trial_run(trial, EXIT_FAILED, "reweave replay one.rws")->err, "expected:<1> but was:<2>");
    assert_contains(test_with(trial, EXIT_FAILED, "--replay one.rws", "JUnit4Samples$InTheOldStyle"),
                    "1 test:");
    assert_contains(test_with(trial, EXIT_TROUBLE, "--replay one.rws", "JUnit4Samples"),
                    "not a schedule of this test");
}

static void a_recording_is_kept_only_for_a_failure(struct trial *trial)
{
    test_with(trial, EXIT_FAILED, "--record --output-dir kept/50%",
              "JUnit4Samples#failsInAnotherThread JUnit4Samples#failsByDeadlock");
    assert_false(
        file_exists(scratch_path(&trial->scratch, "kept/50%%/JUnit4Samples.failsInAnotherThread.rws")));
    assert_contains(
        trial_run(trial, EXIT_FAILED, "reweave replay kept/50%%/JUnit4Samples.failsByDeadlock.rws")->err,
        "reproduced a deadlock");
}

static void options_change_what_counts(struct trial *trial)
{
    test_with(trial, EXIT_PASSED, BUDGET " --ignore-uncaught", "JUnit4Samples#failsInAnotherThread");
    test_with(trial, EXIT_PASSED, BUDGET " --clock-jump 5000", "JUnit4Samples#passesInTimeByThrowing");
}

static void a_name_without_a_test_is_refused(struct trial *trial)
{
    assert_contains(test_with(trial, EXIT_TROUBLE, "", "JUnit4Samples#failsByDeadlock JUnit4Samples#nothing"),
                    "no test matches JUnit4Samples#nothing; the class has ");
    assert_contains(test_with(trial, EXIT_TROUBLE, "", "Nothing"), "no such class on the class path");
    assert_contains(test_with(trial, EXIT_TROUBLE, "", "Tickets"), "the class has none");
    assert_contains(test_with(trial, EXIT_TROUBLE, "-J-Xnothing", "Tickets"),
                    "Unrecognized option: -Xnothing");
}

int main(int argc, char **argv)
{
    TRIALS_ADD_ONCE(each_test_gets_its_verdict, "JupiterSamples", &JUPITER);
    TRIALS_ADD(each_test_gets_its_verdict, "JUnit4Samples", &JUNIT4);
    TRIALS_ADD_ONCE(each_test_gets_its_verdict, "TestNgSamples", &TESTNG);
    TRIALS_ADD_ONCE(a_failure_is_shrunk_and_replays, "JUnit4Samples", NULL);
    TRIALS_ADD_ONCE(a_recording_is_kept_only_for_a_failure, "JUnit4Samples", NULL);
    TRIALS_ADD_ONCE(options_change_what_counts, "JUnit4Samples", NULL);
    TRIALS_ADD_ONCE(a_name_without_a_test_is_refused, "JUnit4Samples", NULL);
    return trials_run(argc > 1 ? argv[1] : NULL);
}
