/*
 * What the schedules so far have shown about where threads meet.
 *
 * A site is contested once one of its events has touched a location on which two threads conflicted. A
 * switch anywhere else seldom changes the result. But one site in the JDK, such as a lock's
 * compare-and-set, serves every object of its class, so this also keeps a sample of the conflicting events
 * themselves. The sample gives each site the same weight, and keeps a site's quiet locations apart from
 * its busy ones, so a conflict that happens once a schedule is not lost among thousands on a counter.
 */
#pragma once

#include "explorer/dice.h"
#include "explorer/plan.h"
#include "replayer/chooser.h"

/* An event, described so that a later schedule can recognise it. */
struct sighting {
    uint64_t thread_key;
    struct place place;
    /* A hash of the sites that the thread had visited. Threads that run the same code share it. */
    uint32_t history;
};

/* Everything that `parent` did in the schedule's first `time` steps precedes the thread. */
struct origin {
    uint32_t parent;
    uint64_t time;
};

struct conflicts;

struct conflicts *conflicts_new(void);
void conflicts_free(struct conflicts *conflicts);

/* True if it is worth considering a switch before this step. */
bool conflicts_contested(const struct conflicts *conflicts, const struct step *step);

/* The step is taken, after `time` others in this schedule. */
void conflicts_note(struct conflicts *conflicts, struct dice *dice, const struct step *step,
                    const struct sighting *sighting, const struct origin *origin, uint64_t time);

void conflicts_end_schedule(struct conflicts *conflicts, struct dice *dice);

/* A random event that conflicted in an earlier schedule. Returns false if there has been none. */
bool conflicts_sample(const struct conflicts *conflicts, struct dice *dice, struct sighting *sighting);
