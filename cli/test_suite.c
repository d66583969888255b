#include "cli/test_suite.h"

#include "cli/paths.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/schedule_name.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *status_of(const struct test_result *row)
{
    if (row->outcome == OUTCOME_PASS)
        return row->is_skipped ? "skipped" : "passed";
    return row->outcome == OUTCOME_ERROR ? "error" : "failed";
}

static void add_row(struct test_suite *suite, const struct test_result *row, const char *status,
                    const char *message, const char *exception)
{
    *test_results_add(suite->results) = *row;
    string_list_add(&suite->glue_fields, row->name);
    string_list_add(&suite->glue_fields, status);
    string_list_add(&suite->glue_fields, row->is_skipped ? row->summary : message);
    string_list_add(&suite->glue_fields, exception ? exception : "");
}

void test_suite_skip(struct test_suite *suite, const struct test_case *test, bool is_unrelated,
                     const char *reason)
{
    struct test_result row = {.class_name = memory_string(test->class_name),
                              .name = memory_string(test->name),
                              .is_skipped = true,
                              .summary = memory_string(reason)};

    add_row(suite, &row, is_unrelated ? "unrelated" : status_of(&row), "", NULL);
}

/* "a.b.BankTest", "transfers(int)" and 2 give BankTest.transfers.2.rws. */
static char *claim_file(const struct test_suite *suite, const struct test_case *test, unsigned number,
                        struct error *error)
{
    const char *dot = strrchr(test->class_name, '.');
    /* A precision of zero prints nothing for the number zero. */
    char *name = memory_format("%s.%.*s%s%.0u", dot ? dot + 1 : test->class_name,
                               (int)strcspn(test->name, "("), test->name, number ? "." : "", number);

    path_make_parents(suite->folder, ACCESSPERMS);
    char *path = schedule_name_claim_in(suite->folder, name, error);

    free(name);
    return path;
}

/* A search measures no coverage, so a test that has passed one is then run once for that. */
static bool search_or_record(struct test_run *run, const struct test_suite *suite, struct error *error)
{
    if (suite->mode == TEST_RECORD)
        return test_run_record(run, suite->setup, error);
    if (!test_run_explore(run, suite->setup, error))
        return false;
    if (run->row->outcome != OUTCOME_PASS || run->row->is_skipped || !test_setup_is_covered(suite->setup))
        return true;
    return test_run_record(run, suite->setup, error);
}

static bool carry_out(struct test_run *run, struct test_suite *suite, unsigned number, struct error *error)
{
    if (suite->mode == TEST_REPLAY)
        return test_run_replay(run, suite->setup, error);
    char *claimed = suite->output ? NULL : claim_file(suite, run->test, number, error);

    if (!suite->output && !claimed)
        return false;
    char *pattern = claimed ? schedule_name_quote(claimed) : NULL;

    run->output = claimed ? pattern : suite->output;
    bool is_sound = search_or_record(run, suite, error);

    if (claimed)
        schedule_name_release(claimed);
    if (run->row->file)
        suite->output = NULL;
    free(pattern);
    free(claimed);
    return is_sound;
}

static void conclude(struct test_run *run, bool is_sound, const struct error *error)
{
    struct test_result *row = run->row;

    if (!is_sound) {
        say("%s", error->message);
        free(row->summary);
        row->summary = memory_string(error->message);
        row->outcome = OUTCOME_ERROR;
    } else if (row->is_skipped) {
        say("skipped: %s", row->summary);
    }
    row->name = memory_string(run->news.name ? run->news.name : run->test->name);
    row->class_name = memory_string(run->test->class_name);
    row->milliseconds = (clock_nanos(CLOCK_MONOTONIC) - run->invocation.started_at) / NANOS_PER_MILLI;
}

/* `number` is 0 for a test without invocations. Returns true if the framework has this one. */
static bool run_one(struct test_suite *suite, const struct test_case *test, unsigned number)
{
    struct test_result row = {0};
    struct error error;
    struct test_run run = {
        .invocation = {.json = json_create(NULL, &error), .started_at = clock_nanos(CLOCK_MONOTONIC)},
        .test = test,
        .row = &row,
    };

    say("%s#%s%s%.0u", test->class_name, test->name, number ? ", invocation " : "", number);
    say_begin_transcript();
    bool is_sound = carry_out(&run, suite, number, &error);
    bool is_missing = is_sound && row.is_skipped && run.news.is_absent;
    bool exists = run.news.name != NULL;

    if (is_missing && !number) {
        row.is_skipped = false;
        is_sound = error_set(&error, "the test's framework no longer finds it");
    }
    if (is_missing && number > 1)
        say("there are no more invocations");
    else
        conclude(&run, is_sound, &error);
    struct transcript said = say_end_transcript();

    row.details = said.whole;
    if (row.name)
        add_row(suite, &row, status_of(&row), said.own_words, run.exception);
    else
        test_result_free(&row);
    free(said.own_words);
    free(run.exception);
    test_news_free(&run.news);
    json_finish(run.invocation.json, &error);
    return exists;
}

void test_suite_run(struct test_suite *suite, const struct test_case *test)
{
    struct test_case invocation = *test;
    bool goes_on = true;

    if (!test_case_has_invocations(test)) {
        run_one(suite, test, 0);
        return;
    }
    for (unsigned number = 1; goes_on && !signals_interruption(); number++) {
        char *id = test_case_invocation(test, number);

        invocation.id = id;
        goes_on = run_one(suite, &invocation, number);
        free(id);
    }
}
