/*
 * The serial scheduler, choosing freely: it runs one thread at a time, and asks a chooser before each
 * event which is next.
 *
 * It models monitors, wait sets, permits, interrupts, input and time. So the holder of the token never
 * blocks inside the JVM, a sleep costs nothing, and a deadlock is a fact of the model and not a timeout.
 * Only the holder calls these functions, which is why they take no lock.
 *
 * A schedule ends by *unwinding*: each thread that remains is told to give up, as by throwing, until
 * only the shutdown thread is left. Then the same JVM can run another.
 */
#pragma once

#include "common/outcome.h"
#include "common/thread_state.h"
#include "races/detector.h"
#include "replayer/chooser.h"

#include <poll.h>

struct scheduler;

struct scheduler_host {
    /* The thread has been given the token, to go on from this point. */
    void (*turn)(struct thread_state *thread, struct point point);
    /* A deadlock or livelock. If this returns, the schedule unwinds. */
    void (*standstill)(enum outcome outcome);
    /* Threads will not unwind. This does not return. */
    void (*stuck)(void);
    /* Whether input may come from outside the process, and is worth waiting for in real time. */
    bool (*expects_input)(void);
};

struct scheduler_limits {
    /* How far the clock may jump in one schedule while some thread could run instead. */
    int64_t jump_nanos;
    bool spurious_wakeups;
};

struct scheduler *scheduler_new(const struct scheduler_host *host, struct scheduler_limits limits);
void scheduler_free(struct scheduler *scheduler);

/* Begins a schedule, in which THREAD_MAIN has the token. `races` may be NULL. */
void scheduler_start(struct scheduler *scheduler, struct chooser *chooser, struct race_detector *races);

/* THREAD_MAIN, or THREAD_SHUTDOWN, which gets the token once the last thread that is no daemon has ended. */
struct thread_state *scheduler_first_thread(struct scheduler *scheduler, uint32_t index);

struct thread_traits {
    bool is_daemon;
    /* It belongs to a pool that outlives the schedule, and would break if the thread were to throw. */
    bool is_resident;
    /* Its pool can be repaired, so a resident that does not time out may throw after all. */
    bool is_expendable;
};

/* Call this once the parent's SITE_THREAD_START step has returned. The state lives until the next start. */
struct thread_state *scheduler_spawn(struct scheduler *scheduler, struct thread_state *parent,
                                     struct thread_traits traits);

/* The thread could not be started after all. */
void scheduler_cancel(struct scheduler *scheduler, struct thread_state *state);

/* A thread's first call. It returns once the thread has the token. */
void scheduler_begin(struct scheduler *scheduler, struct thread_state *state);

/* Follows its SITE_THREAD_END step, whose location is its own monitor. It does not wait. */
void scheduler_end(struct scheduler *scheduler, struct thread_state *state);

/*
 * These return once the thread may go on: true if it may carry out its event, false if it must unwind.
 *
 * A step enters or leaves a monitor, or notifies, if its kind says so.
 */
bool scheduler_step(struct scheduler *scheduler, struct thread_state *state, struct point point,
                    uint64_t location);

struct scheduler_wait {
    /* SITE_SLEEP, SITE_WAIT, SITE_PARK, SITE_INPUT, SITE_CLASS_USE, or SITE_MONITOR_ENTER for muted code. */
    enum site_kind kind;
    /* The step that ends the wait. */
    struct point point;
    uint64_t location;
    /* Negative for no limit. */
    int64_t nanos;
    /* Where interrupts of this thread are steps, and whether one is pending. */
    uint64_t interrupt_location;
    bool is_interrupted;
    bool may_wake_spuriously;
    /* SITE_INPUT: it ends when one of these is ready. */
    struct pollfd *files;
    size_t file_count;
    /* SITE_CLASS_USE: it ends when this is NULL. */
    void *const *busy;
};

enum wake_reason {
    WAKE_NORMALLY,
    WAKE_INTERRUPTED,
    WAKE_TO_UNWIND
};

enum wake_reason scheduler_wait(struct scheduler *scheduler, struct thread_state *state,
                                const struct scheduler_wait *wait);

/* These are not steps, so muted code may call them too. */
void scheduler_notify(struct scheduler *scheduler, uint64_t monitor, bool all);
void scheduler_unpark(struct scheduler *scheduler, struct thread_state *target);
void scheduler_interrupt(struct scheduler *scheduler, struct thread_state *target);
/* Ends every wait and park of muted code, which looks again at what it is waiting for. */
void scheduler_wake_muted(struct scheduler *scheduler);
bool scheduler_is_locked(const struct scheduler *scheduler, const struct thread_state *thread,
                         uint64_t monitor);

/* While this is above zero, the thread keeps the token for as long as it can use it. */
void scheduler_hold_on(struct thread_state *thread, int change);

/* Where a thread that does not hold the token will go on. */
struct point scheduler_pending(const struct thread_state *thread);

/* The ordinal of its java.lang.Thread.State. */
int scheduler_thread_state(const struct scheduler *scheduler, const struct thread_state *state);

size_t scheduler_live_threads(const struct scheduler *scheduler);

/* False until the main thread starts another. */
bool scheduler_has_had_threads(const struct scheduler *scheduler);

/* Reads the virtual clock, which starts each schedule at zero. */
int64_t scheduler_clock(struct scheduler *scheduler);

/* How far the clock has jumped in this schedule while some thread could run, or was due sooner. */
int64_t scheduler_jumped(const struct scheduler *scheduler);

/* For the rest of this schedule, the clock jumps by at most this much while some thread could run. */
void scheduler_limit_jumps(struct scheduler *scheduler, int64_t nanos);

/* See spin.h. */
struct lull *scheduler_lull(struct scheduler *scheduler);

/* From here on, the chooser is not asked. */
void scheduler_unwind(struct scheduler *scheduler);
bool scheduler_is_unwinding(const struct scheduler *scheduler);

/* For the shutdown thread: unwinds the others, and returns false if some remain. */
bool scheduler_finish(struct scheduler *scheduler);

/* For a watchdog: a number that changes with each step, and the holder. */
uint64_t scheduler_position(const struct scheduler *scheduler);
struct thread_state *scheduler_holder(const struct scheduler *scheduler);
int scheduler_holder_kernel_id(const struct scheduler *scheduler);
