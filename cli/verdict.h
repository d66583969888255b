/*
 * Replaying a schedule in a fresh JVM, and judging the result.
 *
 * The agent checks the records, standard output and uncaught exceptions among them. How the process
 * ended is visible only from outside, so that is checked here. A replay counts only if both agree
 * with the schedule.
 */
#pragma once

#include "cli/options.h"
#include "cli/rerun.h"
#include "common/mending.h"
#include "schedules/manifest.h"

struct replay_request {
    /* A schedule that has been checked, and its manifest. */
    const char *path;
    const struct manifest *manifest;
    /* What to run, and where; NULL is the current directory. The caller answers for trusting them. */
    const struct string_list *command;
    const char *directory;
    struct rerun rerun;
    /* Put the program's output in the verdict, in place of showing it. */
    bool capture;
    /* Have the agent make marks, for the probes. */
    bool marks;
    /* The file in which the agent is to write a timeline, or NULL. */
    char *timeline;
    /* The agent's options of these names. Both are borrowed. */
    struct string_list trace;
    char *timings;
    /* Likewise. A run that waits for a debugger has no time limit. */
    const char *debug;
    const char *break_at;
    /* These are for mend.h. The deadline is that of struct jvm_launch. */
    struct mending_request mending;
    int64_t deadline;
};

struct verdict {
    /* The manifest's outcome if the replay followed the schedule, or else OUTCOME_DIVERGED. */
    enum outcome outcome;
    /* Lines of unescaped text, possibly none: the divergence or the deadlock, and other things to know. */
    char *report;
    char *remarks;
    /* It is of a schedule near the one asked for; see adaptation.h. */
    bool is_adapted;
    /* How far the replay got. */
    uint64_t events;
    uint64_t switches;
    int exit_status;
    char *java_version;
    /* With `capture`: standard output and error together. */
    char *output;
    size_t output_size;
    /* See struct test_report. */
    char *test_exception;
    /* See struct mending_result. The diagnosis is NULL unless the request asked for one. */
    uint64_t outputs;
    struct divergence divergence;
    struct diagnosis *diagnosis;
};

/*
 * Sets the request's command and directory: the user's own after "--", or else the stored ones as
 * relocation.h finds them here, if --trust or the rule in trust.h allows. They last until the next call.
 * `name` is the schedule's.
 */
bool replay_request_choose_command(struct replay_request *request, const char *name,
                                   const struct arguments *arguments, struct error *error);

/*
 * Fails if there is no verdict: the JVM did not start, the agent reported an error, or the user
 * interrupted (see signals_interruption()). The caller frees the verdict in every case.
 */
bool verdict_obtain(const struct replay_request *request, struct verdict *verdict, struct error *error);
void verdict_free(struct verdict *verdict);

/*
 * Whether the run that has just written this schedule failed. A JVM that crashed has failed too, although
 * its schedule stops short of that and so passes. The exit status of a run that the user ended is no
 * failure of the program's.
 */
enum outcome verdict_on_recording(const struct manifest *manifest);
