/*
 * The follower: runs a program's threads one at a time, in the turns that a schedule gives them.
 *
 * A thread calls it before each event that a record applies to; the bridge counts the others. A turn
 * ends at the call for the first event that is not in it. The code between a turn's last event and
 * that call may run in either of the two turns, which the follower uses in two ways:
 *
 *  - Before a thread does something that could block inside the JVM, such as using a class that
 *    another thread is to initialise, it offers to end its turn early.
 *  - If the holder has used up its turn but does not come back, the watchdog passes the token for it.
 *
 * Any other stall is a divergence, as is an event that the schedule does not have.
 */
#pragma once

#include "common/thread_state.h"
#include "schedules/schedule.h"

struct follower;

/* What the follower needs from the JVM. */
struct follower_host {
    /* The thread is about to sleep, and the schedule has no more turns for it. */
    void (*stranded)(struct thread_state *thread);
    /* Every record has been followed. */
    void (*followed)(void);
    /* These two do not return. `thread` is the one whose stack explains the message. */
    void (*diverged)(struct thread_state *thread, const char *message);
    void (*failed)(const char *message);
    /* The last event of a schedule that was cut short has been checked, and is about to happen. May be NULL.
     */
    void (*reached_cut)(void);
    /* The turn of a thread that is away has come. */
    void (*summon)(struct thread_state *thread);
};

/* The main thread starts with the token. The reader stays the caller's. */
struct follower *follower_new(struct schedule_reader *reader, const struct follower_host *host);
void follower_free(struct follower *follower);

/* The state of one of the manifest's threads. */
struct thread_state *follower_thread(struct follower *follower, uint32_t index);

/* The functions that take a thread are for that thread alone, and this one comes first. */
void follower_begin(struct follower *follower, struct thread_state *state);

/* These return once the event may happen. */
void follower_event(struct follower *follower, struct thread_state *state, struct point point);
int64_t follower_value(struct follower *follower, struct thread_state *state, struct point point);

/* An event whose value the program computes, and which must be the recorded one. `seen` describes it. */
void follower_check(struct follower *follower, struct thread_state *state, struct point point, int64_t value,
                    const char *seen);

/* The value of the thread's next event, which one of those two must then complete. */
int64_t follower_peek(struct follower *follower, struct thread_state *state, struct point point);

/* An event that gives bytes, of which the schedule must have just this many. */
void follower_payload(struct follower *follower, struct thread_state *state, struct point point, void *bytes,
                      size_t size);

/* An event that gives a new thread. */
struct thread_state *follower_start(struct follower *follower, struct thread_state *state,
                                    struct point point);

/* False if follower_offer() would do nothing. */
bool follower_may_act(const struct thread_state *thread);

/*
 * At an optional site (see site.h). If the thread could block there and has used up its turn, waits for
 * its next. Returns true, and the value, if the schedule has an event here.
 */
bool follower_offer(struct follower *follower, struct thread_state *state, struct point point,
                    int64_t *value);

/*
 * A thread that is away waits for its turn outside the follower, with no operating-system thread. The first
 * is for one that has not begun. The second ends the turn on a thread's behalf, and returns true, if that
 * turn has no event left. The third is for the thread itself, whenever it gets an operating-system thread.
 */
void follower_keep_away(struct thread_state *state);
bool follower_step_aside(struct follower *follower, struct thread_state *state);
void follower_resume(struct follower *follower, struct thread_state *state);
bool follower_is_away(const struct thread_state *thread);

/*
 * The site and value of the stack overflow that is the thread's next event, or NULL. If the thread is at
 * another event, this first waits for the turn that has that one. follower_offer() completes the overflow.
 */
const struct site *follower_next_overflow(struct follower *follower, struct thread_state *state,
                                          const struct point *event, int64_t *value);

/* True if another thread is asleep in the follower. */
bool follower_is_waiting(const struct thread_state *thread);

/* The thread cannot go on, for the reason given. This does not return. */
void follower_refuse(struct follower *follower, struct thread_state *state, const char *seen);

/* The thread has had its last event, and passes the token on without waiting. */
void follower_end(struct follower *follower, struct thread_state *state);

/* Waits until every record has been followed. Only one thread may call this. */
void follower_await_end(struct follower *follower);

/* Both are called on the thread itself, while it has the token. */
struct follower_observer {
    /* `value` is 0 unless the schedule holds one for the event. */
    void (*completed)(struct thread_state *thread, struct point point, int64_t value);
    /* The thread's turn ends just before this point. */
    void (*pausing)(struct thread_state *thread, struct point point);
};

/* The bridge then passes on every event. Call it before any thread begins. */
void follower_set_observer(struct follower *follower, const struct follower_observer *observer);

/* For an observer: whether the bridge is to pass on plain accesses too, from the thread's next event on. */
void follower_pass_on_accesses(struct follower *follower, struct thread_state *state, bool passes);

/* From this turn on, the bridge passes on every event and plain access. Call it before any thread begins. */
void follower_observe_from(struct follower *follower, uint64_t turn);
bool follower_is_observed(const struct follower *follower);

/* The turn in which the thread had its latest event, or if a flip has split that turn, its first part. */
uint64_t follower_recorded_turn(const struct thread_state *thread);

/* A thread's events, less the plain accesses that flips have made events. */
uint64_t follower_recorded_events(const struct follower *follower, uint32_t index);

/*
 * For a thread that has diverged: the first skips the rest of its turn and tells whether it had another,
 * and the second passes the token on. The schedule then counts as followed once it needs that thread.
 */
bool follower_drop(struct follower *follower, struct thread_state *thread);
void follower_go_on_without(struct follower *follower, struct thread_state *thread);

/* Call this every few milliseconds from a thread that is not the program's. `may_stall` restarts its clock.
 */
void follower_watch(struct follower *follower, bool may_stall);

uint64_t follower_events(const struct follower *follower);
uint64_t follower_switches(const struct follower *follower);
