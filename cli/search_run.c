#include "cli/search_run.h"

#include "cli/detail.h"
#include "cli/jobs.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "cli/trust.h"
#include "cli/workspace.h"
#include "common/clock.h"
#include "common/memory.h"

#include <stdlib.h>

/* Each costs a JVM's start. A hint that this many variations lose is no better than a new search. */
enum {
    CONFIRM_ATTEMPTS = 10
};

/* Fresh JVMs would take long to meet a failure this rare, so searching JVMs get a few more chances. */
enum {
    RARE_FAILURE_SCHEDULES = 10,
    LOST_HINTS = 3
};

static bool is_given_up(const struct search_run *run)
{
    return signals_interruption() || run->findings.has_trouble;
}

static bool is_wanted(struct search_run *run, const struct failure *failure)
{
    if (!run->settings->wanted || failure_matches(failure, run->settings->wanted))
        return true;
    char *remark = memory_format("another failure was seen too: %s", failure->description);

    findings_remark(&run->findings, remark);
    free(remark);
    return false;
}

static bool replays(struct search_run *run, const struct failure *failure, struct verdict *verdict)
{
    struct replay_request request = {
        .path = run->destination.draft,
        .manifest = schedule_manifest(failure->draft),
        .command = &run->settings->command,
        .directory = run->settings->directory,
        .rerun = run->settings->rerun,
        .capture = true,
    };
    struct error error;

    if (!detail_replay_draft(&request, verdict, &error)) {
        if (!signals_interruption())
            findings_note_trouble(&run->findings, &error, NULL);
        return false;
    }
    if (verdict->outcome != OUTCOME_DIVERGED)
        return true;
    free(run->divergence);
    run->divergence = memory_string(verdict->report);
    return false;
}

/* Makes a failure the run's own, if it has a schedule that replays. */
static bool adopt(struct search_run *run, struct failure *failure)
{
    struct verdict verdict = {0};

    if (!failure->draft || !is_wanted(run, failure) || !replays(run, failure, &verdict)) {
        verdict_free(&verdict);
        return false;
    }
    findings_remark(&run->findings, verdict.remarks);
    run->verdict = verdict;
    run->failure = *failure;
    *failure = (struct failure){0};
    return true;
}

static void await_end(struct search_jvm *jvm, int64_t deadline)
{
    for (; !search_jvm_poll(jvm); search_jvm_pause())
        if (signals_interruption() || clock_nanos(CLOCK_MONOTONIC) > deadline)
            search_jvm_stop(jvm);
}

static void forget_first_failure(struct search_run *run)
{
    free(run->first_description);
    run->first_description = NULL;
    run->first_outcome = OUTCOME_PASS;
    run->findings.failure_seen_at = 0;
}

/* Lets a fresh JVM follow the hint, and returns whether that gave a failure which replays. */
static bool follow_hint(struct search_run *run, const struct failure *hinted, uint64_t attempt,
                        int64_t deadline)
{
    struct search_task task = {.goal = GOAL_CONFIRM,
                               .job = hinted->job,
                               .first_schedule = attempt,
                               .hint = hinted->hint,
                               .journal = run->journal};
    struct search_jvm jvm;
    struct failure failure;
    struct error error;

    if (!search_jvm_start(&jvm, run->settings, &task, &error)) {
        findings_note_trouble(&run->findings, &error, NULL);
        return false;
    }
    await_end(&jvm, deadline);
    findings_merge(&run->findings, &jvm);
    bool was_read = failure_read(&failure, &jvm, run->destination.draft, &error);

    if (!was_read) {
        findings_note_trouble(&run->findings, &error, &jvm.jvm);
        if (failure_is_launchers(&jvm.jvm))
            forget_first_failure(run);
    }
    jvm_free(&jvm.jvm);
    bool is_confirmed = was_read && adopt(run, &failure);

    failure_free(&failure);
    return is_confirmed;
}

/*
 * The search's time limit does not apply, or a failure found late would be lost. But a variation may never
 * end, and the hint's own schedule took no longer than the search so far.
 */
static bool confirm(struct search_run *run, const struct failure *hinted)
{
    int64_t now = clock_nanos(CLOCK_MONOTONIC);
    int64_t deadline = now + (now - run->started_at) + JVM_PATIENCE_SECONDS * NANOS_PER_SECOND;

    for (uint64_t attempt = 0; attempt < CONFIRM_ATTEMPTS; attempt++) {
        if (signals_interruption() || (attempt && is_given_up(run)) ||
            clock_nanos(CLOCK_MONOTONIC) > deadline)
            return false;
        if (follow_hint(run, hinted, attempt, deadline))
            return true;
    }
    return false;
}

static void note_first_failure(struct search_run *run, const struct failure *failure)
{
    if (run->first_description || (failure->draft && !is_wanted(run, failure)))
        return;
    run->first_outcome = failure->outcome;
    run->first_description = memory_string(failure->description);
    run->first_was_hinted = failure->hint != NULL;
    run->first_preemptions = failure->first_preemptions;
}

static void find_failure(struct search_run *run, struct jobs *jobs)
{
    struct failure seen;
    unsigned lost = 0;

    while (run->failure.outcome == OUTCOME_PASS && jobs_await_failure(jobs, &seen)) {
        note_first_failure(run, &seen);
        say_progress("found a failure; checking that it replays");
        bool is_kept = seen.hint ? confirm(run, &seen) : adopt(run, &seen);
        if (!is_kept && (++lost > LOST_HINTS || run->findings.schedules < RARE_FAILURE_SCHEDULES))
            jobs_use_fresh_jvms(jobs, "a failure did not come back in a new JVM");
        failure_free(&seen);
    }
}

static void keep(struct search_run *run)
{
    const struct manifest *manifest = schedule_manifest(run->failure.draft);
    struct error error;

    if (run->settings->is_trusted)
        trust_remember(&manifest->command, manifest->directory);
    if (destination_keep(&run->destination, &error))
        return;
    findings_note_trouble(&run->findings, &error, NULL);
    failure_free(&run->failure);
}

static void run_jobs(struct search_run *run, const char *workspace)
{
    struct jobs *jobs = jobs_new(run->settings, &run->findings, workspace, run->destination.draft);

    run->journal = memory_format("%s/confirm.journal", workspace);
    find_failure(run, jobs);
    jobs_finish(jobs);
    run->nanos = clock_nanos(CLOCK_MONOTONIC) - run->started_at;
    if (run->failure.draft)
        keep(run);
    else
        destination_discard(&run->destination);
}

bool search_run(struct search_run *run, const struct search_settings *settings, const char *output,
                struct error *error)
{
    *run = (struct search_run){.settings = settings, .started_at = clock_nanos(CLOCK_MONOTONIC)};
    /* From here on there are files to remove before the command may die. */
    signals_hold();
    char *workspace = workspace_create(error);

    if (!workspace)
        return false;
    bool can_begin = destination_open(&run->destination, output, &settings->command, error);

    if (can_begin)
        run_jobs(run, workspace);
    workspace_remove(workspace);
    return can_begin;
}

void search_run_free(struct search_run *run)
{
    destination_close(&run->destination);
    findings_free(&run->findings);
    failure_free(&run->failure);
    verdict_free(&run->verdict);
    free(run->first_description);
    free(run->divergence);
    free(run->journal);
}
