/*
 * What the serial scheduler asks when it is free to choose: which thread goes next.
 *
 * Before every event it lists each live thread with the step that the thread would take, and then
 * carries out the chosen one. It offers only steps that Java allows, so any choice is a legal schedule.
 */
#pragma once

#include "common/random.h"
#include "common/site.h"

#include <stddef.h>
#include <stdint.h>

enum readiness {
    /* The step can be taken. */
    STEP_READY,
    /* Likewise, but the thread has yielded or is spinning, so taking it is unlikely to get anywhere. */
    STEP_IDLE,
    /* The thread sleeps or waits with a limit, and choosing it moves the clock to that limit. */
    STEP_TIMEOUT,
    /* The thread waits or is parked, and choosing it is a spurious wake-up. */
    STEP_SPURIOUS,
    /* The step cannot be chosen: a monitor is held, a deadline is too far off, and so on. */
    STEP_BLOCKED,
};

struct step {
    /* Counts from 0 in order of starting, within this schedule. */
    uint32_t thread;
    /* Derived from the parent's key and the rank among its children, so the same in every schedule. */
    uint64_t thread_key;
    enum readiness readiness;
    enum site_kind kind;
    /* The site's hash. */
    uint32_t site;
    /*
     * What the step acts on, such as a field of an object, a monitor, or a thread's permit; 0 for
     * nothing shared. It is the same throughout a schedule, but not from one schedule to the next.
     * Two threads' steps commute unless they have one location and at least one of them writes.
     */
    uint64_t location;
    bool writes;
};

/* The threads that the JVM starts itself have parent 0, and their indexes as ranks. */
static inline uint64_t thread_key(uint64_t parent_key, uint32_t rank)
{
    return random_mix(parent_key, rank);
}

#define CHOICE_NONE SIZE_MAX

struct choice {
    /* In order of `thread`. At least one is STEP_READY, STEP_IDLE or STEP_TIMEOUT. */
    const struct step *steps;
    size_t count;
    /* Which of them belongs to the thread that took the last step, or CHOICE_NONE if that has ended. */
    size_t current;
};

/* Taking this step would interrupt a thread that could go on, or wake one that need not wake. */
static inline bool choice_preempts(const struct choice *choice, size_t index)
{
    if (choice->steps[index].readiness == STEP_SPURIOUS)
        return true;
    return choice->current != CHOICE_NONE && index != choice->current &&
           choice->steps[choice->current].readiness == STEP_READY;
}

struct chooser {
    /* Returns the index of a step that is not STEP_BLOCKED. It is asked even if there is only one. */
    size_t (*choose)(struct chooser *chooser, const struct choice *choice);
    /* The step just chosen is a notify: returns which of two or more waiters it wakes. */
    size_t (*pick_waiter)(struct chooser *chooser, const uint64_t *thread_keys, size_t count);
};
