/* reweave test: explores, records or replays unchanged JUnit and TestNG tests, each by itself. */
#include "cli/glue_file.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "cli/test_java.h"
#include "cli/test_suite.h"
#include "common/clock.h"
#include "common/memory.h"
#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

/* A test that needs longer than this for one schedule is taken to hang. */
#define OVERTIME_NANOS (60 * NANOS_PER_SECOND)

/*
 * Real tests take it for granted that a thread gets somewhere within some tens of milliseconds, and on any
 * healthy machine it does. Less than this is a gamble.
 */
enum {
    DEFAULT_JUMP_MILLISECONDS = 20
};

static const struct option option_output_dir = {"--output-dir", NULL, OPTION_TEXT, "DIR",
                                                "where failing schedules go (default: here)"};
static const struct option option_replay = {"--replay", NULL, OPTION_TEXT, "FILE",
                                            "replay the test that the schedule in FILE is of"};
static const struct option option_glue = {"--glue", NULL, OPTION_TEXT, "FILE",
                                          "for reweave's own jar: take a test from FILE, and answer there"};

/* The first of the fields is the glue's folder for schedules, or empty. */
static char *choose_folder(const struct arguments *arguments, const struct string_list *fields)
{
    const char *folder = arguments_text(arguments, &option_output_dir);
    const char *output = arguments_text(arguments, &option_output);

    if (folder)
        return memory_format("%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/");
    if (output)
        return memory_format("%.*s", (int)(basename(output) - output), output);
    return memory_string(fields->items[0]);
}

/* A build tool offers every test in turn, so the glue decides what a schedule of another test means. */
static bool replay_one(struct test_suite *suite, const struct string_list *fields, struct error *error)
{
    const struct test_setup *setup = suite->setup;
    const struct string_list *stored = &schedule_manifest(setup->schedule->reader)->command;

    for (size_t i = 0; i < test_cases_count(fields); i++) {
        struct test_case test = test_cases_get(fields, i);

        if (test_case_match(&test, stored) == TEST_SAME) {
            test_suite_run(suite, &test);
            return true;
        }
    }
    error_set(error, "%s is not a schedule of this test; `reweave show` gives its command",
              setup->schedule_name);
    if (!arguments_has(setup->arguments, &option_glue))
        return false;
    struct test_case test = test_cases_get(fields, 0);

    test_suite_skip(suite, &test, test_case_match(&test, stored) == TEST_UNRELATED, error->message);
    return true;
}

static void say_totals(const struct test_results *results)
{
    size_t passed = 0, skipped = 0, errors = 0;

    for (const struct test_result *row = results->items; row < results->items + results->count; row++) {
        skipped += row->is_skipped;
        passed += row->outcome == OUTCOME_PASS && !row->is_skipped;
        errors += row->outcome == OUTCOME_ERROR;
        if (row->outcome != OUTCOME_PASS)
            say("%s %s#%s: %s", row->outcome == OUTCOME_ERROR ? "NO VERDICT" : "FAILED", row->class_name,
                row->name, row->summary);
    }
    say("%zu test%s: %zu passed, %zu failed, %zu skipped, %zu without a verdict", results->count,
        summary_plural(results->count), passed, results->count - passed - skipped - errors, skipped, errors);
}

/* The keys that `explore` has, for the first failure. */
static void add_totals(struct json *json, const struct test_results *results)
{
    const struct test_result *failed = NULL;
    uint64_t schedules = 0;

    for (const struct test_result *row = results->items; row < results->items + results->count; row++) {
        schedules += row->schedules;
        if (row->file && !failed)
            failed = row;
    }
    json_unsigned(json, "schedules", schedules);
    json_unsigned(json, "seed", results->seed);
    if (failed) {
        json_string(json, "file", failed->file);
        json_string(json, "failure", failed->summary);
    }
}

static bool run_tests(struct invocation *invocation, const struct test_setup *setup,
                      const struct string_list *fields, struct error *error)
{
    const struct arguments *arguments = &invocation->arguments;
    const char *glue = arguments_text(arguments, &option_glue);
    struct test_suite suite = {
        .setup = setup,
        .mode = setup->schedule                            ? TEST_REPLAY
                : arguments_has(arguments, &option_record) ? TEST_RECORD
                                                           : TEST_EXPLORE,
        .output = arguments_text(arguments, &option_output),
        .folder = choose_folder(arguments, fields),
        .results = &invocation->results,
    };
    bool is_sound = !setup->schedule || replay_one(&suite, fields, error);

    for (size_t i = 0; !setup->schedule && i < test_cases_count(fields) && !signals_interruption(); i++) {
        struct test_case test = test_cases_get(fields, i);

        test_suite_run(&suite, &test);
    }
    if (is_sound && !glue)
        say_totals(suite.results);
    add_totals(invocation->json, suite.results);
    invocation_conclude(invocation, test_results_worst(suite.results));
    is_sound = is_sound && (!signals_interruption() || error_set(error, "the tests were interrupted")) &&
               (!glue || glue_file_write(glue, &suite.glue_fields, error));
    string_list_free(&suite.glue_fields);
    free(suite.folder);
    return is_sound;
}

static bool find_tests(const struct test_setup *setup, struct string_list *fields, struct error *error)
{
    const char *glue = arguments_text(setup->arguments, &option_glue);

    if (!glue)
        return test_cases_list(&setup->java, &setup->arguments->operands, fields, error);
    return glue_file_read(glue, fields, error) &&
           (test_cases_count(fields) || error_set(error, "%s holds no test", glue));
}

/* `input` is the schedule that --replay or --near names, or NULL. */
static bool run_with(struct invocation *invocation, const struct input *input, struct error *error)
{
    const struct arguments *arguments = &invocation->arguments;
    const char *replayed = arguments_text(arguments, &option_replay);
    struct test_setup setup = {
        .arguments = arguments, .schedule = replayed ? input : NULL, .schedule_name = replayed};
    struct arguments with_java = *arguments;
    struct string_list fields = {0};
    bool is_sound = test_java_build(arguments, arguments_has(arguments, &option_glue), &setup.java, error);

    with_java.java = setup.java;
    is_sound =
        is_sound && search_settings_for_explore(&setup.settings, &with_java, replayed ? NULL : input, error);
    setup.settings.overtime_nanos = OVERTIME_NANOS;
    if (!arguments_has(arguments, &option_clock_jump))
        setup.settings.request.jump_milliseconds = DEFAULT_JUMP_MILLISECONDS;
    search_settings_label(&setup.settings, &invocation->results);
    is_sound =
        is_sound && find_tests(&setup, &fields, error) && run_tests(invocation, &setup, &fields, error);

    invocation->exit_signal = signals_interruption();
    string_list_free(&fields);
    search_settings_free(&setup.settings);
    string_list_free(&setup.java);
    return is_sound;
}

static bool run(struct invocation *invocation, struct error *error)
{
    const struct arguments *arguments = &invocation->arguments;
    const char *replayed = arguments_text(arguments, &option_replay);
    const char *near = arguments_text(arguments, &option_near);
    struct input input;

    if (replayed && near)
        return error_set(error, "give either --replay or --near");
    if (!replayed && !near)
        return run_with(invocation, NULL, error);
    if (replayed ? !input_open_to_run(&input, replayed, error) : !input_open(&input, near, error))
        return false;
    bool is_sound = run_with(invocation, &input, error);

    input_close(&input);
    return is_sound;
}

static const struct option *const options[] = {
    &option_class_path, &option_java,   &option_java_option, &option_output_dir, &option_ignore_uncaught,
    &option_record,     &option_replay, SEARCH_OPTIONS,      &option_glue,       NULL};

const struct command command_test = {
    .syntax.name = "test",
    .syntax.synopsis = "[OPTIONS] -cp CLASSPATH CLASS[#METHOD]...",
    .syntax.description =
        "Explores unchanged JUnit 5, JUnit 4 and TestNG tests, with the framework on the class path. Each\n"
        "test, and each invocation of a parameterised one, gets the whole budget and a search of its own,\n"
        "with its set-up and tear-down in every schedule. Each failure leaves a schedule named after its\n"
        "test; -o names the first.\n"
        "\n"
        "Exit status: 0 if no test failed, 1 if one did, 3 if a failure would not replay, 125 if a name\n"
        "matches no test or reweave could not do its job.\n",
    .syntax.options = options,
    .syntax.operand = "a test: CLASS[#METHOD]",
    .syntax.has_many_operands = true,
    .summary = "search for schedules under which JUnit or TestNG tests fail",
    .run = run,
};
