#include "cli/jobs.h"

#include "cli/say.h"
#include "cli/signals.h"
#include "common/clock.h"
#include "common/memory.h"
#include "report/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* Often enough to look alive, and a search that ends at once shows no progress line at all. */
#define PROGRESS_NANOS (250 * NANOS_PER_MILLI)

struct job {
    struct search_jvm jvm;
    bool is_running;
    bool is_done;
    bool uses_fresh_jvms;
    bool is_tuned;
    uint64_t next_schedule;
    /* Its share of the schedules, or 0 for no limit. */
    uint64_t quota;
    char *hint;
    char *found;
    char *journal;
};

struct jobs {
    const struct search_settings *settings;
    struct findings *findings;
    const char *draft;
    int64_t started_at;
    int64_t progress_shown_at;
    bool all_use_fresh_jvms;
    struct job *first;
    struct job *end;
};

struct jobs *jobs_new(const struct search_settings *settings, struct findings *findings,
                      const char *workspace, const char *draft)
{
    struct jobs *jobs = memory_new(1, sizeof *jobs);
    struct job *first = memory_new(settings->jobs, sizeof *first);
    int64_t now = clock_nanos(CLOCK_MONOTONIC);

    *jobs = (struct jobs){
        .settings = settings,
        .findings = findings,
        .draft = draft,
        .started_at = now,
        .progress_shown_at = now,
        .first = first,
        .end = first + settings->jobs,
    };
    for (uint32_t i = 0; i < settings->jobs; i++) {
        first[i] = (struct job){
            .is_tuned = true,
            .quota = settings->schedules / settings->jobs + (i < settings->schedules % settings->jobs),
            .hint = memory_format("%s/%" PRIu32 ".hint", workspace, i),
            .found = memory_format("%s/%" PRIu32 ".found", workspace, i),
            .journal = memory_format("%s/%" PRIu32 ".journal", workspace, i),
        };
    }
    return jobs;
}

static void explain_fresh_jvms(struct jobs *jobs, const char *reason)
{
    char *remark = memory_format(
        "%s, so the search goes on with a new JVM for each schedule, which is much slower", reason);

    findings_remark(jobs->findings, remark);
    free(remark);
}

static bool is_out_of_time(const struct jobs *jobs)
{
    return jobs->settings->nanos && clock_nanos(CLOCK_MONOTONIC) - jobs->started_at >= jobs->settings->nanos;
}

static uint64_t schedules_so_far(const struct jobs *jobs)
{
    uint64_t schedules = jobs->findings->schedules;

    for (const struct job *job = jobs->first; job < jobs->end; job++)
        schedules += job->is_running ? job->jvm.schedules : 0;
    return schedules;
}

/* Cutting off the first schedule, or a long one, would leave it open whether the program ends. */
static bool has_overtime(const struct jobs *jobs, const struct job *job)
{
    int64_t deadline = jobs->started_at + jobs->settings->nanos;

    return job->is_running && clock_nanos(CLOCK_MONOTONIC) < deadline + jobs->settings->overtime_nanos &&
           (schedules_so_far(jobs) == 0 ||
            deadline - job->jvm.advanced_at >= LONG_SCHEDULE_MILLISECONDS * NANOS_PER_MILLI / 2);
}

static bool must_end(const struct jobs *jobs, const struct job *job)
{
    return signals_interruption() || jobs->findings->has_trouble ||
           (is_out_of_time(jobs) && !has_overtime(jobs, job));
}

static bool has_schedules_left(const struct job *job)
{
    return !job->is_done && (!job->quota || job->next_schedule < job->quota);
}

void jobs_use_fresh_jvms(struct jobs *jobs, const char *reason)
{
    bool goes_on = false;

    if (jobs->all_use_fresh_jvms)
        return;
    jobs->all_use_fresh_jvms = true;
    /* Whatever the searching JVMs covered, they did not run the program as a fresh one does. */
    findings_set_coverage(jobs->findings, "");
    for (struct job *job = jobs->first; job < jobs->end; job++) {
        job->uses_fresh_jvms = true;
        job->is_done = false;
        goes_on |= has_schedules_left(job) && !must_end(jobs, job);
    }
    if (goes_on)
        explain_fresh_jvms(jobs, reason);
}

/* Starting and stopping */

static void start_jvm(struct jobs *jobs, struct job *job)
{
    struct search_task task = {
        .goal = job->uses_fresh_jvms ? GOAL_ONCE : jobs->settings->request.goal,
        .job = (uint32_t)(job - jobs->first),
        .first_schedule = job->next_schedule,
        .schedules = job->quota ? job->quota - job->next_schedule : 0,
        .hint = access(job->hint, F_OK) == 0 ? job->hint : NULL,
        .found = job->found,
        .journal = job->journal,
        .is_tuned = job->is_tuned,
    };
    struct error error;

    job->is_running = search_jvm_start(&job->jvm, jobs->settings, &task, &error);
    if (!job->is_running)
        findings_note_trouble(jobs->findings, &error, NULL);
}

static bool holds_failure(const struct job *job)
{
    return job->is_running && search_jvm_has_failure(&job->jvm);
}

static bool any_holds_failure(const struct jobs *jobs)
{
    for (const struct job *job = jobs->first; job < jobs->end; job++)
        if (holds_failure(job))
            return true;
    return false;
}

static bool is_outdated(const struct job *job)
{
    return job->uses_fresh_jvms && !search_jvm_is_fresh(&job->jvm);
}

/* Starts and stops JVMs as the state of the search demands, and returns whether any is running. */
static bool steer(struct jobs *jobs)
{
    bool failure_is_held = any_holds_failure(jobs);
    bool any_is_running = false;

    if (failure_is_held)
        findings_note_failure(jobs->findings);
    for (struct job *job = jobs->first; job < jobs->end; job++) {
        if (!job->is_running) {
            if (has_schedules_left(job) && !failure_is_held && !must_end(jobs, job))
                start_jvm(jobs, job);
        } else if (must_end(jobs, job) || (!holds_failure(job) && (failure_is_held || is_outdated(job)))) {
            search_jvm_stop(&job->jvm);
        }
        any_is_running |= job->is_running;
    }
    return any_is_running;
}

static void show_progress(struct jobs *jobs)
{
    int64_t now = clock_nanos(CLOCK_MONOTONIC);
    uint64_t schedules = schedules_so_far(jobs);

    if (now - jobs->progress_shown_at < PROGRESS_NANOS)
        return;
    jobs->progress_shown_at = now;

    char *line = memory_format("%" PRIu64 " schedule%s in %.1f s; %s", schedules, summary_plural(schedules),
                               (double)(now - jobs->started_at) / NANOS_PER_SECOND,
                               any_holds_failure(jobs) ? "shrinking a failure" : "searching");
    say_progress(line);
    free(line);
}

/* What follows from a JVM's end */

static bool has_verdict(const struct search_jvm *ended)
{
    return ended->jvm.page->phase == STATUS_FINISHED;
}

static uint64_t unfinished_milliseconds(const struct search_jvm *ended)
{
    if (has_verdict(ended))
        return ended->jvm.page->result.unfinished_milliseconds;
    return ended->was_killed && ended->stopped_at > ended->advanced_at
               ? (uint64_t)(ended->stopped_at - ended->advanced_at) / NANOS_PER_MILLI
               : 0;
}

/* The agent cannot count a fresh JVM's schedule if that ends the process under it. */
static uint64_t finished_schedules(const struct search_jvm *ended)
{
    bool ran_its_course =
        !ended->stopped_at && !search_jvm_was_cut_off(ended) && ended->jvm.page->phase >= STATUS_RUNNING;

    return search_jvm_is_fresh(ended) && ran_its_course ? 1 : ended->schedules;
}

static void add_findings(struct jobs *jobs, struct job *job)
{
    struct findings *findings = jobs->findings;
    const struct search_jvm *ended = &job->jvm;

    findings_merge(findings, ended);
    findings->schedules += finished_schedules(ended);
    job->next_schedule += finished_schedules(ended);
    if (is_out_of_time(jobs) && unfinished_milliseconds(ended) > findings->unfinished_milliseconds)
        findings->unfinished_milliseconds = unfinished_milliseconds(ended);
    if (!job->uses_fresh_jvms)
        findings_set_coverage(findings, ended->jvm.page->result.coverage);
}

static void follow_ending(struct jobs *jobs, struct job *job)
{
    switch (job->jvm.jvm.page->result.ending) {
    case SEARCH_STOPPED:
        job->is_done = !job->jvm.stopped_at;
        break;
    case SEARCH_EXHAUSTED:
        job->is_done = true;
        break;
    case SEARCH_NEEDS_NEW_JVM:
        /* The same schedule would leave the next JVM in the same state. */
        job->next_schedule += job->jvm.schedules == 0;
        break;
    case SEARCH_STATE_LEAKS:
        jobs_use_fresh_jvms(jobs, "the program keeps state from one schedule to the next");
        break;
    }
}

static void recover_from_crash(struct jobs *jobs, struct job *job)
{
    char *reason = job->jvm.jvm.was_stuck
                       ? memory_string("a searching JVM got stuck")
                       : memory_format("a searching JVM ended with status %d", job->jvm.jvm.exit_status);

    job->uses_fresh_jvms = true;
    explain_fresh_jvms(jobs, reason);
    free(reason);
}

static void plan_next_jvm(struct jobs *jobs, struct job *job)
{
    if (job->uses_fresh_jvms)
        return;
    if (has_verdict(&job->jvm))
        follow_ending(jobs, job);
    else if (!search_jvm_was_cut_off(&job->jvm))
        recover_from_crash(jobs, job);
}

/* An argument file, the environment or a wrapper script may hold options that clash with the tuning. */
static bool may_have_refused_tuning(const struct job *job)
{
    return job->is_tuned && !search_jvm_is_fresh(&job->jvm) && !search_jvm_was_cut_off(&job->jvm) &&
           job->jvm.jvm.page->phase < STATUS_RUNNING;
}

static void release_jvm(struct job *job)
{
    jvm_free(&job->jvm.jvm);
    job->is_running = false;
}

/* Returns whether the job's ended JVM has left a failure. */
static bool collect(struct jobs *jobs, struct job *job, struct failure *failure)
{
    /* Without a verdict, the file may be half written. */
    bool has_new_hint = has_verdict(&job->jvm) && rename(job->found, job->hint) == 0;
    struct error error;

    add_findings(jobs, job);
    *failure = (struct failure){0};
    if (may_have_refused_tuning(job)) {
        job->is_tuned = false;
    } else if (!failure_read(failure, &job->jvm, jobs->draft, &error)) {
        findings_note_trouble(jobs->findings, &error, &job->jvm.jvm);
    } else if (failure->outcome == OUTCOME_PASS) {
        plan_next_jvm(jobs, job);
    } else {
        failure->hint = has_new_hint && !search_jvm_is_fresh(&job->jvm) ? job->hint : NULL;
        return true;
    }
    failure_free(failure);
    return false;
}

static struct job *find_ended(struct jobs *jobs)
{
    for (struct job *job = jobs->first; job < jobs->end; job++)
        if (job->is_running && search_jvm_poll(&job->jvm))
            return job;
    return NULL;
}

static void stop_all(struct jobs *jobs)
{
    for (struct job *job = jobs->first; job < jobs->end; job++)
        if (job->is_running)
            search_jvm_stop(&job->jvm);
}

bool jobs_await_failure(struct jobs *jobs, struct failure *failure)
{
    while (steer(jobs)) {
        struct job *ended = find_ended(jobs);

        if (!ended) {
            show_progress(jobs);
            search_jvm_pause();
            continue;
        }
        bool has_failure = collect(jobs, ended, failure);

        release_jvm(ended);
        if (has_failure) {
            findings_note_failure(jobs->findings);
            stop_all(jobs);
            return true;
        }
    }
    return false;
}

static void finish_job(struct jobs *jobs, struct job *job)
{
    const struct status_page *page = job->jvm.jvm.page;

    /* The search has its failure, so a second one is not worth the wait for its shrinking. */
    for (; !search_jvm_poll(&job->jvm); search_jvm_pause())
        if (holds_failure(job))
            search_jvm_kill(&job->jvm);
    add_findings(jobs, job);
    if (has_verdict(&job->jvm) && page->outcome == OUTCOME_ERROR)
        findings_remark(jobs->findings, page->message);
    release_jvm(job);
}

void jobs_finish(struct jobs *jobs)
{
    stop_all(jobs);
    for (struct job *job = jobs->first; job < jobs->end; job++) {
        if (job->is_running)
            finish_job(jobs, job);
        free(job->hint);
        free(job->found);
        free(job->journal);
    }
    free(jobs->first);
    free(jobs);
}
