/*
 * A whole search, from the first JVM to a schedule that is known to replay.
 *
 * A searching JVM has filled caches that a fresh one has not, so its failure is only a hint. A fresh JVM
 * follows the hint and writes a schedule, and another replays that. If either step loses the failure,
 * variations of the hint are tried, and then the rest of the budget goes to a search in fresh JVMs.
 */
#pragma once

#include "cli/destination.h"
#include "cli/failure.h"
#include "cli/findings.h"
#include "cli/verdict.h"

struct search_run {
    const struct search_settings *settings;
    struct destination destination;
    struct findings findings;
    int64_t nanos;
    /* The first failure that was seen, if any, whether or not it could be had again. */
    enum outcome first_outcome;
    char *first_description;
    /* Whether a searching JVM saw it, and so counted its preemptions before shrinking. */
    bool first_was_hinted;
    uint64_t first_preemptions;
    /* The failure that was reproduced and kept, with its replay; or else a zeroed one. */
    struct failure failure;
    struct verdict verdict;
    /* How the latest replay diverged, or NULL. */
    char *divergence;

    /* The rest is private. */
    int64_t started_at;
    char *journal;
};

/*
 * Fails only if it cannot begin, and then there is nothing to free. What goes wrong later is in the
 * findings. `output` is the value of -o, or NULL.
 */
bool search_run(struct search_run *run, const struct search_settings *settings, const char *output,
                struct error *error);
void search_run_free(struct search_run *run);
