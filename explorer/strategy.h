/*
 * Strategies: the ways of choosing one schedule after another (docs/strategies.md compares them).
 *
 * For each schedule the caller calls begin, lets the scheduler consult `chooser`, and calls end. A
 * strategy learns from the schedules that it has run, so a search repeats only as a whole: the same
 * options and the same program give the same schedules in the same order. A strategy never hears of
 * failures; the caller stops at the first.
 */
#pragma once

#include "common/error.h"
#include "replayer/chooser.h"

#define STRATEGY_DEFAULT "portfolio"
#define STRATEGY_UNBOUNDED UINT32_MAX

struct strategy_options {
    uint64_t seed;
    /* Searches that differ in either number draw on different seeds, however many jobs there are. */
    uint32_t job;
    uint32_t shard;
    /* Where `systematic` stops, or STRATEGY_UNBOUNDED. */
    uint32_t max_preemptions;
    /* For the portfolio, or NULL. See steering.h. */
    struct steering *steering;
};

enum coverage_extent {
    /* Nothing can be said of the schedules that were not run. */
    COVERAGE_NONE,
    /* Every schedule with at most `preemptions` preemptions is equivalent to one that was run. */
    COVERAGE_BOUNDED,
    /* Every schedule is. */
    COVERAGE_ALL,
    /* The search gave up and claims nothing: the same choices led to different steps. */
    COVERAGE_UNREPEATABLE,
    /* Likewise, because a schedule was too long to keep track of. */
    COVERAGE_TOO_LONG,
};

struct coverage {
    enum coverage_extent extent;
    uint32_t preemptions;
    /* The claim leaves out schedules in which a thread keeps spinning or sleeping while others starve. */
    bool fair_only;
};

struct strategy {
    struct chooser chooser;
    /*
     * `schedule` counts from 0 within this job. Returns the seed for the rest of the schedule, such as
     * the program's random numbers; a strategy that needs the program to repeat itself keeps it fixed.
     */
    uint64_t (*begin)(struct strategy *strategy, uint64_t schedule);
    /* Returns false if the search is over, and `coverage` then says why. */
    bool (*end)(struct strategy *strategy);
    void (*free)(struct strategy *strategy);
    /* Up to date after each end. It speaks only of the points that the program had throughout. */
    struct coverage coverage;
};

struct strategy_type {
    const char *name;
    struct strategy *(*create)(const struct strategy_options *options);
    /* Every job and shard would run the same schedules, so one is enough. */
    bool single_job;
};

/* Ends with an entry whose name is NULL. */
extern const struct strategy_type strategy_types[];

/* Returns NULL for an unknown name, and the error lists the known ones. */
const struct strategy_type *strategy_find(const char *name, struct error *error);

/* The seed of one schedule of this search. */
uint64_t strategy_seed(const struct strategy_options *options, uint64_t schedule);

/* Such as "every schedule with at most 2 preemptions passed"; NULL for COVERAGE_NONE. The caller frees it. */
char *coverage_describe(const struct coverage *coverage);
