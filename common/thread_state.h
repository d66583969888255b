/*
 * What the bridge's bytecode and the native code both know about one controlled thread.
 *
 * The bridge finds it through a field of java.lang.Thread and reads it by offset, so that most events
 * never cross JNI. agent/bridge.c checks that the two sides agree on the layout.
 */
#pragma once

#include "common/site.h"

#include <stdint.h>

/* Muted code adds and subtracts one, so a depth this far from zero never gets back to it. */
enum {
    MUTED_FOR_GOOD = 1 << 30,
    /* A thread that starts as the JVM ends runs without the agent being told. */
    MUTED_UNTIL_BEGUN = 1 << 29,
};

struct thread_state {
    /* See schedules/record.h. It comes first because the journal reads it there. */
    _Atomic uint64_t progress;
    /*
     * Recording: the highest stripe word that the thread's turn comes after.
     * Serial: the bridge calls native code for each event once the thread has completed this many.
     */
    _Atomic uint64_t limit;
    /* While above zero, the thread's points are not events. */
    uint32_t muted;
    /* Recording: feeds the hashes that the bridge gives to new objects. */
    uint32_t hash_seed;
    /* Recording: this thread's bit in a stripe word. */
    uint64_t reader_bit;
    /* Recording: the stripe that the thread has locked, if any, and the word that unlocks it. */
    _Atomic uint64_t *held_stripe;
    uint64_t held_word;
    /* The thread's stack, in which HotSpot may keep the headers of the objects that it has locked. */
    uintptr_t stack_low;
    uintptr_t stack_high;
    /* Serial: the bridge calls native code for each class use once the thread has this many events. */
    _Atomic uint64_t guard_limit;
    /* ThreadLocalRandom's state when the thread was muted, which muted code must leave as it was. */
    uint64_t saved_random[2];

    /* The rest is not for the bridge. */
    uint32_t index;
    /* Recording: see recorder_owe_events(). */
    bool owes_events;
    /* The recorder's or the scheduler's own record of the thread. */
    void *control;
    /* The agent's. */
    void *jvm;
};

/* A site, with the number that it has in this process. */
struct point {
    site_id id;
    const struct site *site;
};

/*
 * Some values are nearly always the same, such as whether a sleep was interrupted, so a schedule
 * holds them only when they differ. Returns false for a kind whose values are all stored.
 */
static inline bool point_usual_value(struct point point, int64_t *usual)
{
    switch (point.site->kind) {
    case SITE_THREAD_ALIVE:
    case SITE_REFERENT:
        *usual = 1;
        return true;
    case SITE_WAKE:
    case SITE_IO:
    case SITE_THREAD_ENDED:
    case SITE_INTERRUPT_FLAG:
    case SITE_DEQUEUED:
        *usual = 0;
        return true;
    default:
        return false;
    }
}
