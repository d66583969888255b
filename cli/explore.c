/* reweave explore: runs a program under one schedule after another, until it fails. */
#include "cli/say.h"
#include "cli/search_report.h"
#include "common/clock.h"
#include "report/summary.h"

#include <inttypes.h>

/* With a short budget, a schedule that took most of it may only have been warming the JVM up. */
enum {
    LONG_SCHEDULE_MILLISECONDS = 2000
};

static double seconds_of(const struct search_run *run)
{
    return (double)run->nanos / NANOS_PER_SECOND;
}

static void report_kept(struct invocation *invocation, const struct search_run *run)
{
    uint64_t schedules = run->findings.schedules;

    search_report_failure(run, invocation->json);
    search_report_findings(run, invocation);
    json_unsigned(invocation->json, "seed", run->settings->request.seed);
    say("found after %" PRIu64 " schedule%s, in %.2f s, with seed %" PRIu64, schedules,
        summary_plural(schedules), seconds_of(run), run->settings->request.seed);
    search_report_replay(run);
    invocation_conclude(invocation, run->failure.outcome);
}

/* A search that hardly ran the program to its end says nothing about it. */
static bool check_thorough(const struct search_run *run, struct error *error)
{
    enum {
        LONG_SCHEDULE_FACTOR = 100
    };
    uint64_t unfinished = run->findings.unfinished_milliseconds;
    uint64_t budget = (uint64_t)run->settings->nanos / NANOS_PER_MILLI;

    if (run->findings.schedules == 0)
        return error_set(error,
                         "no schedule ran to its end; give more --time, or a program that ends sooner");
    if (unfinished >= LONG_SCHEDULE_MILLISECONDS &&
        (unfinished > budget / 2 || unfinished / LONG_SCHEDULE_FACTOR > budget / run->findings.schedules))
        return error_set(error,
                         "a schedule had been running for %.1f s when the time ran out, so it may never end; "
                         "give more --time to find out",
                         (double)unfinished * NANOS_PER_MILLI / NANOS_PER_SECOND);
    return true;
}

static void say_totals(const struct search_run *run, const char *start)
{
    uint64_t schedules = run->findings.schedules;

    say("%s %" PRIu64 " schedule%s (%.2f s, %.0f a second), with seed %" PRIu64, start, schedules,
        summary_plural(schedules), seconds_of(run), (double)schedules / seconds_of(run),
        run->settings->request.seed);
}

static enum outcome judge_without_schedule(const struct search_run *run)
{
    if (run->first_description)
        return OUTCOME_DIVERGED;
    return run->settings->request.races_fail && run->findings.races.count ? FAILURE_RACE_OUTCOME
                                                                          : OUTCOME_PASS;
}

static bool report_none_kept(struct invocation *invocation, const struct search_run *run, struct error *error)
{
    enum outcome outcome = judge_without_schedule(run);
    bool is_sound =
        search_report_check(run, error) && (outcome != OUTCOME_PASS || check_thorough(run, error));
    bool has_passed = is_sound && outcome == OUTCOME_PASS;

    search_report_lost_failure(run, invocation->json);
    search_report_findings(run, invocation);
    json_unsigned(invocation->json, "seed", run->settings->request.seed);
    if (outcome == FAILURE_RACE_OUTCOME)
        say("a data race counts as a failure under --fail-on-race");
    say_totals(run, has_passed ? "no failure in" : "ran");
    if (has_passed && run->findings.coverage) {
        say("%s", run->findings.coverage);
        json_string(invocation->json, "coverage", run->findings.coverage);
    }
    invocation_conclude(invocation, outcome);
    return is_sound;
}

static const struct search_reporter reporter = {report_kept, report_none_kept};

static bool run(struct invocation *invocation, struct error *error)
{
    const char *near_name = arguments_text(&invocation->arguments, &option_near);
    struct search_settings settings;
    struct input near;

    if (near_name && !input_open(&near, near_name, error))
        return false;
    bool explored =
        search_settings_for_explore(&settings, &invocation->arguments, near_name ? &near : NULL, error) &&
        search_and_report(invocation, &settings, &reporter, error);

    search_settings_free(&settings);
    if (near_name)
        input_close(&near);
    return explored;
}

const struct command command_explore = {
    .syntax.name = "explore",
    .syntax.synopsis = "[OPTIONS] -- java ARGS...",
    .syntax.description =
        "Runs a Java program over and over, with assertions on and its threads interleaved in a new way\n"
        "each time, until it fails. Then it shrinks the failing schedule, checks that it replays, and\n"
        "writes it. The program gets no input, and only the failing run's output is shown.\n"
        "\n"
        "With --schedules and no --time, there is no time limit. With --near, the Java command may be\n"
        "left out, and the one stored in FILE runs as under replay.\n"
        "\n"
        "Exit status: 0 if no failure was found, 1 if one was, 3 if one was seen that would not replay,\n"
        "125 if reweave could not do its job.\n",
    .syntax.options = search_options,
    .syntax.java = JAVA_OPTIONAL,
    .summary = "search for a schedule under which a Java program fails",
    .run = run,
};
