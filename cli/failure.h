/*
 * Telling whether an exploring JVM saw the program fail.
 *
 * A searching JVM's word is taken as it stands. A fresh JVM is judged by its schedule, as a recorded
 * run is, because only the command sees its exit status.
 */
#pragma once

#include "cli/search_jvm.h"

/* Under --fail-on-race, a race counts as an assertion that failed. */
#define FAILURE_RACE_OUTCOME OUTCOME_EXCEPTION

/* A zeroed one is no failure. */
struct failure {
    enum outcome outcome;
    /* Unescaped: such as "a deadlock", and a line for each of the first preemptions. */
    char *description;
    char *story;
    uint64_t first_preemptions;
    uint64_t preemptions;
    int64_t jumped_nanos;
    /* Its schedule, if a fresh JVM wrote one that fails. */
    struct schedule_reader *draft;
    /* Otherwise there may be a hint from which this job's fresh JVMs can try to get it. It is borrowed. */
    char *hint;
    uint32_t job;
};

/*
 * Reads what an ended JVM found, writing a fresh one's schedule to `draft`. Fails if the JVM could not
 * do its job. The caller frees the failure in any case.
 */
bool failure_read(struct failure *failure, const struct search_jvm *ended, const char *draft,
                  struct error *error);

/* True if the JVM printed that it has no main method to run, which is no failure of the program's. */
bool failure_is_launchers(const struct jvm *ended);

/* True if the draft has this schedule's outcome, and its first exception's class or its exit status. */
bool failure_matches(const struct failure *failure, const struct manifest *wanted);

/* Leaves it zeroed. */
void failure_free(struct failure *failure);
