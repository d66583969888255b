#include "cli/explore_report.h"

#include "cli/say.h"
#include "cli/search_report.h"
#include "cli/signature.h"
#include "common/clock.h"
#include "common/memory.h"
#include "report/summary.h"

#include <inttypes.h>

static double seconds_of(const struct search_run *run)
{
    return (double)run->nanos / NANOS_PER_SECOND;
}

static void report_kept(struct invocation *invocation, const struct search_run *run)
{
    uint64_t schedules = run->findings.schedules;

    json_string(invocation->json, "file", run->destination.name);
    search_report_failure(run, invocation->json);
    search_report_findings(run, invocation);
    json_unsigned(invocation->json, "seed", run->settings->request.seed);
    say("found after %" PRIu64 " schedule%s, in %.2f s, with seed %" PRIu64, schedules,
        summary_plural(schedules), seconds_of(run), run->settings->request.seed);
    search_report_replay(run->destination.name, run->settings->is_trusted);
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

bool explore_report(struct invocation *invocation, const struct search_run *run, struct test_result *row,
                    struct error *error)
{
    row->schedules = run->findings.schedules;
    if (run->failure.draft) {
        report_kept(invocation, run);
        row->summary = memory_string(run->failure.description);
        row->file = memory_string(run->destination.name);
        row->signature =
            signature_of(schedule_manifest(run->failure.draft), run->verdict.output, run->verdict.report);
    } else if (!report_none_kept(invocation, run, error)) {
        return false;
    } else if (invocation->outcome != OUTCOME_PASS) {
        row->summary = run->first_description
                           ? memory_format("a failure that would not replay: %s", run->first_description)
                           : memory_string("a data race");
        row->signature = memory_string(outcome_name(invocation->outcome));
    }
    row->outcome = invocation->outcome;
    return true;
}
