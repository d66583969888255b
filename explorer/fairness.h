/*
 * Keeps track of when each thread last ran, so that no chooser starves one for ever.
 *
 * Demoting STEP_IDLE threads is not enough. A thread that counts until it is told to stop is always ready,
 * and so is one of a pair that pass messages back and forth, while the thread that would stop them sleeps.
 */
#pragma once

#include "explorer/steps.h"

/* How many steps fairness_choose() lets a thread starve: about half a millisecond. */
enum {
    FAIRNESS_PATIENCE = 10000
};

/* A zeroed one is ready for its first schedule. */
struct fairness {
    /* Time is counted in steps. */
    uint64_t now;
    uint64_t last_switch;
    uint64_t *last_run;
    size_t thread_count;
    size_t capacity;
};

void fairness_begin(struct fairness *fairness);
void fairness_free(struct fairness *fairness);

/* For fairness_note(). */
void fairness_add_threads(struct fairness *fairness, size_t thread_count);

/* To be told of every step that is taken. */
static inline void fairness_note(struct fairness *fairness, const struct choice *choice, size_t index)
{
    if (choice_thread_count(choice) > fairness->thread_count)
        fairness_add_threads(fairness, choice_thread_count(choice));
    if (index != choice->current)
        fairness->last_switch = fairness->now;
    fairness->last_run[choice->steps[index].thread] = ++fairness->now;
}

/* The due step whose thread has not run for longest, if that is `patience` steps or more; or CHOICE_NONE. */
size_t fairness_starved(const struct fairness *fairness, const struct choice *choice, uint64_t patience);

/* Round robin that prefers ready threads, and preempts only one that has run for FAIRNESS_PATIENCE steps. */
size_t fairness_choose(const struct fairness *fairness, const struct choice *choice);
