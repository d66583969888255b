/* Exploration, shrinking and the replay of what they find, on real JVMs. */
#include "common/memory.h"
#include "common/outcome.h"
#include "tests/support/bug_stories.h"
#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <stdio.h>

/* Budgets are in schedules, not seconds, so that a slow machine changes nothing. */
#define FINDING "--seed 1 --jobs 1 --schedules 20000"
#define PASSING "--seed 1 --jobs 1 --schedules 60"

enum {
    MOST_PREEMPTIONS = 4
};

struct run {
    struct process process;
    char *json;
    const char *schedule;
};

static void add_words(struct string_list *command, const char *text)
{
    char *words = memory_string(text ? text : "");

    for (char *rest = words, *word; (word = strsep(&rest, " "));) {
        if (*word)
            string_list_add(command, word);
    }
    free(words);
}

static struct run run_command(void **state, const char *subcommand, const char *options,
                              const struct jdk *jdk, const char *program, const char *arguments)
{
    static int runs;
    const char *json = scratch_path(state, "%d.json", ++runs);
    const char *environment[] = {scratch_path(state, "state"), NULL};
    struct run run = {.schedule = scratch_path(state, "%d.rws", runs)};
    struct string_list command = {0};
    char *variable = memory_format("XDG_STATE_HOME=%s", environment[0]);

    environment[0] = variable;
    string_list_add(&command, TEST_COMMAND);
    string_list_add(&command, subcommand);
    add_words(&command, options);
    string_list_add(&command, "--json");
    string_list_add(&command, json);
    if (strcmp(subcommand, "replay") != 0) {
        string_list_add(&command, "-o");
        string_list_add(&command, run.schedule);
    }
    if (jdk) {
        string_list_add(&command, "--");
        string_list_add(&command, jdk->java);
        example_add_arguments(&command, program);
        add_words(&command, arguments);
    }
    run.process = process_run((const char *const *)command.items,
                              &(struct process_options){.environment = environment});
    run.json = file_read(json, NULL);
    string_list_free(&command);
    free(variable);
    return run;
}

static void run_free(struct run *run)
{
    process_free(&run->process);
    free(run->json);
}

static const char *json_value(const struct run *run, const char *key)
{
    char *quoted = memory_format("\"%s\":", key);
    const char *found = strstr(run->json, quoted);

    assert_contains(run->json, quoted);
    found = found ? found + strlen(quoted) : "";
    free(quoted);
    return found + strspn(found, " \"");
}

static long json_number(const struct run *run, const char *key)
{
    return strtol(json_value(run, key), NULL, 10);
}

static void assert_outcome(const struct run *run, const char *name)
{
    enum outcome outcome;

    assert_true(outcome_parse(name, &outcome));
    process_assert_status(&run->process, outcome_exit_status(outcome));
    if (strncmp(json_value(run, "outcome"), name, strlen(name)) != 0)
        fail_msg("expected %s from %s: %s", name, run->process.command, run->process.err);
}

/* Returns what the replay printed, for the caller to free. */
static char *assert_replays(void **state, const char *schedule, const char *outcome)
{
    struct run replay = run_command(state, "replay", schedule, NULL, NULL, NULL);
    char *out = memory_string(replay.process.out);

    assert_outcome(&replay, outcome);
    run_free(&replay);
    return out;
}

static void check_program(void **state, const struct jdk *jdk, const char *program)
{
    char *expected = example_property(program, "expect");
    char *says = example_property(program, "says");
    char *own_options = example_property(program, "options");
    bool fails = strcmp(expected, "pass") != 0 && strcmp(expected, "error") != 0;
    bool has_budget = own_options && strstr(own_options, "--schedules");
    char *options = memory_format("%s %s",
                                  has_budget ? "--jobs 1"
                                  : fails    ? FINDING
                                             : PASSING,
                                  own_options ? own_options : "");
    struct run run = run_command(state, "explore", options, jdk, program, NULL);

    assert_outcome(&run, expected);
    if (says)
        assert_contains(run.process.err, says);
    if (strstr(run.process.err, "new JVM for each schedule") && !(says && strstr(says, "new JVM")))
        fail_msg("%s needed a new JVM for each schedule: %s", run.process.command, run.process.err);
    assert_int_equal(file_exists(run.schedule), fails);
    if (fails) {
        assert_in_range(json_number(&run, "preemptions"), 0, MOST_PREEMPTIONS);
        free(assert_replays(state, run.schedule, expected));
        bug_story_check(program, run.schedule);
    }
    run_free(&run);
    free(options);
    free(own_options);
    free(says);
    free(expected);
}

static void check_folder(void **state, const char *folder)
{
    struct string_list programs = example_list(folder);

    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        for (size_t i = 0; i < programs.count; i++) {
            if (example_runs_on(programs.items[i], jdk))
                check_program(state, jdk, programs.items[i]);
        }
    }
    string_list_free(&programs);
}

static void finds_shrinks_and_replays_each_bug(void **state)
{
    check_folder(state, "examples/java/bugs");
}

static void gives_each_behaviour_its_outcome(void **state)
{
    check_folder(state, "tests/java/explore");
}

static void flags_no_fixed_program(void **state)
{
    struct string_list programs = example_list("examples/java/bugs");

    for (size_t i = 0; i < programs.count; i++) {
        bool computes = strcmp(programs.items[i], "PhaserLateRegistration") == 0;
        struct run run =
            run_command(state, "explore", computes ? PASSING : "--seed 1 --jobs 2 --schedules 600",
                        jdk_list(), programs.items[i], "fixed");
        assert_outcome(&run, "pass");
        assert_int_equal(json_number(&run, "schedules"), computes ? 60 : 600);
        run_free(&run);
    }
    string_list_free(&programs);
}

static void each_strategy_finds_a_bug(void **state)
{
    static const char *const NAMES[] = {"random", "pct", "pos", "delay", "systematic"};

    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        char *options = memory_format(FINDING " --strategy %s", NAMES[i]);
        struct run run = run_command(state, "explore", options, jdk_list(), "SettingsCompareDeadlock", NULL);
        assert_outcome(&run, "deadlock");
        run_free(&run);
        free(options);
    }
}

static void a_bound_is_claimed_only_where_it_holds(void **state)
{
    struct run below = run_command(state, "explore", FINDING " --strategy systematic --max-preemptions 0",
                                   jdk_list(), "SettingsCompareDeadlock", NULL);
    struct run at = run_command(state, "explore", FINDING " --strategy systematic --max-preemptions 1",
                                jdk_list(), "SettingsCompareDeadlock", NULL);
    struct run fixed = run_command(state, "explore", FINDING " --strategy systematic --max-preemptions 2",
                                   jdk_list(), "LazyDigitTable", "fixed");

    assert_outcome(&below, "pass");
    assert_contains(below.process.err, "every schedule with");
    assert_outcome(&at, "deadlock");
    assert_outcome(&fixed, "pass");
    assert_contains(fixed.process.err, "every schedule");
    run_free(&fixed);
    run_free(&at);
    run_free(&below);
}

static void a_seed_gives_the_same_search_and_values(void **state)
{
    static const char *const OPTIONS[] = {FINDING, FINDING, "--seed 2 --jobs 1 --schedules 20000"};
    char *outputs[COUNT_OF(OPTIONS)];
    long schedules[COUNT_OF(OPTIONS)];

    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        struct run run = run_command(state, "explore", OPTIONS[i], jdk_list(), "UnluckyRandomNumbers", NULL);
        assert_outcome(&run, "exception");
        schedules[i] = json_number(&run, "schedules");
        outputs[i] = assert_replays(state, run.schedule, "exception");
        run_free(&run);
    }
    assert_int_equal(schedules[0], schedules[1]);
    assert_string_equal(outputs[0], outputs[1]);
    assert_string_not_equal(outputs[0], outputs[2]);
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++)
        free(outputs[i]);
}

static void a_race_fails_only_if_asked(void **state)
{
    struct run run =
        run_command(state, "explore", FINDING " --fail-on-race", jdk_list(), "HarmlessRace", NULL);

    assert_outcome(&run, "exception");
    assert_contains(run.process.err, "data race");
    run_free(&run);
}

static void shrinks_an_explored_schedule(void **state)
{
    /* With this seed, the walk switches often. */
    struct run found =
        run_command(state, "explore", "--seed 5 --jobs 1 --schedules 1 --strategy random --no-shrink",
                    jdk_list(), "FailsAfterContention", NULL);
    char *options = memory_format("--time 60 %s", found.schedule);
    struct run shrunk = run_command(state, "shrink", options, NULL, NULL, NULL);

    assert_outcome(&found, "exception");
    assert_true(json_number(&found, "preemptions") > MOST_PREEMPTIONS);
    process_assert_status(&shrunk.process, 0);
    assert_int_equal(json_number(&shrunk, "preemptions"), 0);
    free(assert_replays(state, shrunk.schedule, "exception"));
    run_free(&shrunk);
    free(options);
    run_free(&found);
}

static void shrinks_a_recorded_schedule(void **state)
{
    struct run recorded = run_command(state, "record", "", jdk_list(), "FailsAfterContention", NULL);
    char *options = memory_format("--time 60 %s", recorded.schedule);
    struct run shrunk = run_command(state, "shrink", options, NULL, NULL, NULL);

    process_assert_status(&shrunk.process, 0);
    assert_int_equal(json_number(&shrunk, "preemptions"), 0);
    free(assert_replays(state, shrunk.schedule, "exception"));
    run_free(&shrunk);
    free(options);
    run_free(&recorded);
}

static void searches_near_an_old_failure(void **state)
{
    struct run found = run_command(state, "explore", FINDING, jdk_list(), "SubscriberIndexCleanup", NULL);
    char *options = memory_format("--seed 5 --jobs 1 --schedules 20 --near %s", found.schedule);
    struct run again = run_command(state, "explore", options, NULL, NULL, NULL);
    struct run fixed = run_command(state, "explore", options, jdk_list(), "SubscriberIndexCleanup", "fixed");

    assert_outcome(&again, "exception");
    assert_in_range(json_number(&again, "schedules"), 1, 2);
    assert_outcome(&fixed, "pass");
    run_free(&fixed);
    run_free(&again);
    free(options);
    run_free(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(finds_shrinks_and_replays_each_bug),
        scratch_test(gives_each_behaviour_its_outcome),
        scratch_test(flags_no_fixed_program),
        scratch_test(each_strategy_finds_a_bug),
        scratch_test(a_bound_is_claimed_only_where_it_holds),
        scratch_test(a_seed_gives_the_same_search_and_values),
        scratch_test(a_race_fails_only_if_asked),
        scratch_test(shrinks_an_explored_schedule),
        scratch_test(shrinks_a_recorded_schedule),
        scratch_test(searches_near_an_old_failure),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
