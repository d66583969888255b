/*
 * A plan: a loose description of a schedule that still means something in another JVM, or after an edit.
 *
 * It lists turns: which thread runs, and up to where. A place is "before this thread's visit number n to
 * this site", which events that come or go at other sites do not move. A program that repeats itself
 * follows its plan exactly; any other follows as much of it as fits.
 *
 * plan_noter.h makes plans, plan_follower.h follows them, near.h and shrink.h vary them.
 */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

/* The limit on turns, and on wake-ups. It holds a plan to some tens of megabytes. */
enum {
    PLAN_MAX_ITEMS = 1 << 20
};

enum turn_start {
    TURN_RESUMES,
    TURN_TIMES_OUT,
    TURN_WAKES_SPURIOUSLY,
};

/* Whichever it is, a turn also ends when its thread blocks, sleeps, waits or ends. */
enum turn_end {
    /* The thread is preempted at the turn's place. */
    TURN_UNTIL_PLACE,
    /* The thread is preempted after the turn's number of steps. For places that no longer exist. */
    TURN_UNTIL_COUNT,
    /* The thread runs for as long as it can. The place says where it blocked when the plan was noted. */
    TURN_UNTIL_BLOCKED,
    /* Likewise, but there is no place, because the thread or the schedule ended. */
    TURN_UNTIL_END,
};

struct place {
    uint32_t site;
    /* How many steps the thread has taken at this site since it began. */
    uint32_t visits;
};

struct turn {
    uint64_t thread_key;
    enum turn_start start;
    enum turn_end end;
    struct place place;
    /* How many steps the turn took, and how many after the first were STEP_IDLE. One more ends it. */
    uint32_t steps;
    uint32_t idle_steps;
};

/* The notify that this thread makes at this place wakes that waiter. */
struct wakeup {
    uint64_t thread_key;
    struct place place;
    uint64_t waiter_key;
};

/* A zeroed plan is empty. */
struct plan {
    struct turn *turns;
    size_t turn_count;
    size_t turn_capacity;
    struct wakeup *wakeups;
    size_t wakeup_count;
    size_t wakeup_capacity;
    /* The schedule went on beyond PLAN_MAX_ITEMS. */
    bool truncated;
};

/* Leaves the plan empty. */
void plan_free(struct plan *plan);

/* Empties the plan but keeps its memory. */
void plan_clear(struct plan *plan);

/* Replaces what `plan` held. */
void plan_copy(struct plan *plan, const struct plan *original);

/* A plan that is full is marked as truncated instead. */
void plan_add_turn(struct plan *plan, struct turn turn);
void plan_add_wakeup(struct plan *plan, struct wakeup wakeup);

/* Inserting into a full plan pushes its last turn out. */
void plan_insert_turn(struct plan *plan, size_t index, struct turn turn);
void plan_remove_turns(struct plan *plan, size_t first, size_t count);

static inline bool turn_is_cut_short(const struct turn *turn)
{
    return turn->end == TURN_UNTIL_PLACE || turn->end == TURN_UNTIL_COUNT;
}

/* True if the turn begins with a preemption. */
bool plan_turn_preempts(const struct plan *plan, size_t index);

/* For a noted plan, the number of its schedule's choices for which choice_preempts() held. */
size_t plan_preemptions(const struct plan *plan);

/* The caller frees the bytes. */
uint8_t *plan_encode(const struct plan *plan, size_t *size);

/* Replaces what `plan` held, and leaves it empty on failure. The bytes need not be trusted. */
bool plan_decode(struct plan *plan, const uint8_t *bytes, size_t size, struct error *error);
