#include "replayer/follower.h"

#include "common/memory.h"
#include "common/tasks.h"
#include "replayer/stall.h"
#include "replayer/token.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum phase {
    /* Not begun, ended, or inside the follower. Only here may a thread read or take records. */
    PHASE_INSIDE,
    PHASE_RUNNING,
    /* Still running, although the watchdog has passed the token on for it. */
    PHASE_OVERTAKEN,
};

struct followed_thread {
    struct thread_state state;
    struct token_seat seat;
    _Atomic enum phase phase;
    _Atomic int kernel_id;
    bool started;
    atomic_bool is_away;
    /* The site of its next event, if the schedule gave one that has not been checked yet. */
    site_id expected;
    /* How many of its events are known to be the recorded ones. */
    uint64_t checked;
    /* What its guard limit is while the run is not observed. */
    _Atomic uint64_t act_limit;
    /* How many of its events are plain accesses. */
    uint64_t plain_events;
    /* See follower_recorded_turn(). The flag says that its next event begins another. */
    uint64_t recorded_turn;
    bool ended_recorded_turn;
    bool is_dropped;
};

struct follower {
    struct schedule_reader *reader;
    const struct manifest *manifest;
    const struct follower_host *host;
    struct followed_thread *threads;
    /* The first record not yet followed, which belongs to the holder. */
    struct record next;
    struct followed_thread *_Atomic holder;
    _Atomic uint64_t switches;
    uint64_t first_observed_turn;
    const struct follower_observer *observer;
    bool passes_on_accesses;
    bool has_dropped;
    struct token_seat end_seat;
    struct stall stall;
};

static struct followed_thread *followed(struct thread_state *thread)
{
    return (struct followed_thread *)thread;
}

static uint64_t events_of(const struct followed_thread *thread)
{
    return progress_events(atomic_load_explicit(&thread->state.progress, memory_order_relaxed));
}

static void read_next(struct follower *follower)
{
    struct error error;

    if (!schedule_next(follower->reader, &follower->next, &error))
        follower->host->failed(error.message);
}

struct follower *follower_new(struct schedule_reader *reader, const struct follower_host *host)
{
    struct follower *follower = memory_new(1, sizeof *follower);

    follower->reader = reader;
    follower->manifest = schedule_manifest(reader);
    follower->host = host;
    follower->first_observed_turn = UINT64_MAX;
    follower->threads = memory_new(follower->manifest->thread_count, sizeof *follower->threads);
    for (uint32_t i = 0; i < follower->manifest->thread_count; i++) {
        follower->threads[i].state.index = i;
        token_mark(MARK_SEAT, i, (uintptr_t)&follower->threads[i].seat.given);
    }
    token_mark(MARK_SEAT, THREAD_NONE, (uintptr_t)&follower->end_seat.given);
    read_next(follower);
    follower->holder = &follower->threads[THREAD_MAIN];
    token_give(&follower->holder->seat);
    return follower;
}

void follower_free(struct follower *follower)
{
    free(follower->threads);
    free(follower);
}

struct thread_state *follower_thread(struct follower *follower, uint32_t index)
{
    return index < follower->manifest->thread_count ? &follower->threads[index].state : NULL;
}

/* Divergences */

static void diverge(struct follower *follower, struct followed_thread *thread, const char *expected,
                    const char *seen)
{
    char *message = memory_format("thread \"%s\" left the schedule at its event %" PRIu64 "\n"
                                  "  expected: %s\n"
                                  "  seen:     %s\n",
                                  follower->manifest->threads[thread->state.index].name,
                                  events_of(thread) + 1, expected, seen);

    follower->host->diverged(&thread->state, message);
    abort();
}

static char *describe_recorded(const struct follower *follower, site_id site)
{
    return site_describe(&follower->manifest->sites[site]);
}

/* The site of the holder's next record, if that has one. */
static site_id next_site(const struct follower *follower)
{
    return follower->next.site == RECORD_ANY_EVENT ? SITE_NONE : follower->next.site;
}

/* What the schedule has next for the holder. */
static char *describe_next(const struct follower *follower, const struct followed_thread *thread)
{
    const struct record *next = &follower->next;
    uint64_t ahead = next->events - events_of(thread);

    if (thread->expected)
        return describe_recorded(follower, thread->expected);
    if (!next_site(follower))
        return ahead ? memory_format("%" PRIu64 " more events", ahead) : memory_string("no more events");
    char *site = describe_recorded(follower, next->site);
    return ahead ? memory_format("%" PRIu64 " more events, then %s", ahead, site) : site;
}

static void check_site(struct follower *follower, struct followed_thread *thread, site_id recorded,
                       struct point point)
{
    if (recorded && follower->manifest->sites[recorded].hash != point.site->hash)
        diverge(follower, thread, describe_recorded(follower, recorded), site_describe(point.site));
}

static void check_path(struct follower *follower, struct followed_thread *thread)
{
    if (!follower->next.has_check)
        return;
    if (follower->next.check != progress_check(thread->state.progress))
        diverge(follower, thread,
                memory_format("its events %" PRIu64 " to %" PRIu64 " to be at the recorded sites",
                              thread->checked + 1, events_of(thread)),
                "as many events, but some of them at other sites");
    thread->checked = events_of(thread);
}

/* Turns */

static bool at_switch(const struct follower *follower, const struct followed_thread *thread)
{
    return follower->next.type == RECORD_SWITCH && follower->next.events == events_of(thread);
}

/* A thread that nothing has started by its turn was to be started by a dropped one, or by its end. */
static bool is_out_of_reach(const struct follower *follower, uint32_t index)
{
    const struct followed_thread *thread = &follower->threads[index];

    return follower->has_dropped && (thread->is_dropped || (index != THREAD_MAIN && !thread->started));
}

/* Follows the switch that ends the holder's turn. */
static void hand_over(struct follower *follower, struct followed_thread *thread)
{
    uint32_t next = follower->next.next;

    if (!thread->is_dropped)
        check_path(follower, thread);
    thread->expected = next_site(follower);
    thread->ended_recorded_turn |= !site_kind_is_plain(follower->manifest->sites[follower->next.site].kind);
    if (next == THREAD_NONE || is_out_of_reach(follower, next)) {
        follower->host->followed();
        token_give(&follower->end_seat);
        return;
    }
    read_next(follower);
    follower->switches++;
    follower->holder = &follower->threads[next];
    bool was_away = atomic_exchange(&follower->threads[next].is_away, false);
    token_give(&follower->threads[next].seat);
    if (was_away)
        follower->host->summon(&follower->threads[next].state);
}

static void await_next_turn(struct follower *follower, struct followed_thread *thread, struct point point)
{
    if (follower->observer)
        follower->observer->pausing(&thread->state, point);
    if (!follower->next.site)
        follower->host->stranded(&thread->state);
    hand_over(follower, thread);
    token_take(&thread->seat);
}

static void enter(struct followed_thread *thread)
{
    if (atomic_exchange(&thread->phase, PHASE_INSIDE) == PHASE_OVERTAKEN)
        token_take(&thread->seat);
}

static bool is_optional(const struct follower *follower, site_id recorded)
{
    return recorded != RECORD_ANY_EVENT && site_kind_is_optional(follower->manifest->sites[recorded].kind);
}

static bool next_is_cut(const struct follower *follower)
{
    return follower->manifest->cut_short && follower->next.type == RECORD_SWITCH &&
           follower->next.next == THREAD_NONE;
}

/* Tells the bridge when to call next. */
static void leave(struct follower *follower, struct followed_thread *thread)
{
    const struct record *next = &follower->next;
    uint64_t act_limit =
        next->type == RECORD_SWITCH || is_optional(follower, next->site) ? next->events : INT64_MAX;
    bool is_observed = follower_is_observed(follower);
    uint64_t limit = next->events - (next_is_cut(follower) && next->events > 0);

    atomic_store_explicit(&thread->state.limit,
                          thread->expected || is_observed || follower->observer ? 0 : limit,
                          memory_order_relaxed);
    atomic_store_explicit(&thread->state.guard_limit,
                          is_observed || follower->passes_on_accesses ? 0 : act_limit, memory_order_relaxed);
    atomic_store_explicit(&thread->act_limit, act_limit, memory_order_relaxed);
    atomic_store_explicit(&thread->phase, PHASE_RUNNING, memory_order_release);
}

void follower_begin(struct follower *follower, struct thread_state *state)
{
    struct followed_thread *thread = followed(state);

    thread->kernel_id = task_own_id();
    token_mark(MARK_BEGIN, state->index, 0);
    token_take(&thread->seat);
    leave(follower, thread);
}

/* Returns when the thread is in the turn that has this event. */
static void reach(struct follower *follower, struct followed_thread *thread, struct point point)
{
    enter(thread);
    check_site(follower, thread, thread->expected, point);
    while (at_switch(follower, thread)) {
        check_site(follower, thread, next_site(follower), point);
        await_next_turn(follower, thread, point);
    }
    thread->expected = SITE_NONE;
}

static bool has_value(const struct follower *follower, const struct followed_thread *thread)
{
    return follower->next.type == RECORD_VALUE && follower->next.events == events_of(thread);
}

static void complete(struct follower *follower, struct followed_thread *thread, struct point point)
{
    if (follower->observer) {
        int64_t usual = 0;
        point_usual_value(point, &usual);
        follower->observer->completed(&thread->state, point,
                                      has_value(follower, thread) ? follower->next.value : usual);
    }
    if (has_value(follower, thread))
        read_next(follower);
    if (thread->ended_recorded_turn)
        thread->recorded_turn = follower->switches;
    thread->ended_recorded_turn = false;
    atomic_store_explicit(&thread->state.progress, thread->state.progress + progress_step(point.site),
                          memory_order_relaxed);
    if (next_is_cut(follower) && at_switch(follower, thread) && follower->host->reached_cut) {
        check_path(follower, thread);
        follower->host->reached_cut();
    }
    leave(follower, thread);
}

void follower_event(struct follower *follower, struct thread_state *state, struct point point)
{
    struct followed_thread *thread = followed(state);

    reach(follower, thread, point);
    if (has_value(follower, thread))
        diverge(follower, thread, describe_next(follower, thread), site_describe(point.site));
    complete(follower, thread, point);
}

static int64_t reach_value(struct follower *follower, struct followed_thread *thread, struct point point)
{
    int64_t usual = 0;

    reach(follower, thread, point);
    if (has_value(follower, thread)) {
        check_site(follower, thread, follower->next.site, point);
        return follower->next.value;
    }
    if (!point_usual_value(point, &usual))
        diverge(follower, thread, describe_next(follower, thread), site_describe(point.site));
    return usual;
}

int64_t follower_value(struct follower *follower, struct thread_state *state, struct point point)
{
    int64_t value = reach_value(follower, followed(state), point);

    complete(follower, followed(state), point);
    return value;
}

int64_t follower_peek(struct follower *follower, struct thread_state *state, struct point point)
{
    return reach_value(follower, followed(state), point);
}

void follower_payload(struct follower *follower, struct thread_state *state, struct point point, void *bytes,
                      size_t size)
{
    struct followed_thread *thread = followed(state);

    if (reach_value(follower, thread, point) != (int64_t)size || !follower->next.bytes)
        diverge(follower, thread, "input of another length", memory_format("a need for %zu bytes", size));
    memcpy(bytes, follower->next.bytes, size);
    complete(follower, thread, point);
}

static const char *describe_hashed(enum site_kind kind)
{
    if (kind == SITE_CHECKSUM)
        return "another call or other bytes, of which the schedule holds only a hash";
    return kind == SITE_OUTPUT ? "other output, of which the schedule holds only a hash"
                               : "an uncaught exception of another class";
}

void follower_check(struct follower *follower, struct thread_state *state, struct point point, int64_t value,
                    const char *seen)
{
    struct followed_thread *thread = followed(state);

    if (reach_value(follower, thread, point) != value)
        diverge(follower, thread, describe_hashed(point.site->kind), seen);
    complete(follower, thread, point);
}

struct thread_state *follower_start(struct follower *follower, struct thread_state *state, struct point point)
{
    struct followed_thread *thread = followed(state);
    uint64_t index = reach_value(follower, thread, point);

    if (index <= THREAD_SHUTDOWN || index >= follower->manifest->thread_count ||
        follower->threads[index].started)
        follower->host->failed("the schedule starts a thread that it does not list, or starts one twice");
    follower->threads[index].started = true;
    complete(follower, thread, point);
    return &follower->threads[index].state;
}

bool follower_may_act(const struct thread_state *thread)
{
    return progress_events(thread->progress) >= ((const struct followed_thread *)thread)->act_limit;
}

static bool next_is_at(const struct follower *follower, struct point point)
{
    return follower->next.site && follower->manifest->sites[follower->next.site].hash == point.site->hash;
}

/* Whether to take the switch that ends this turn here, before the event that it names. */
static bool ends_early(const struct follower *follower, struct point point)
{
    const struct manifest *manifest = follower->manifest;
    enum site_kind kind = point.site->kind;

    if (manifest->explored || (kind != SITE_CLASS_USE && kind != SITE_INPUT && kind != SITE_PAUSE))
        return false;
    /* A thread that is part of a deadlock must get as far as what it blocks on. */
    if (!follower->next.site)
        return manifest->outcome != OUTCOME_DEADLOCK || kind == SITE_PAUSE;
    return !is_optional(follower, follower->next.site);
}

bool follower_offer(struct follower *follower, struct thread_state *state, struct point point, int64_t *value)
{
    struct followed_thread *thread = followed(state);

    enter(thread);
    while (at_switch(follower, thread) && (next_is_at(follower, point) || ends_early(follower, point)))
        await_next_turn(follower, thread, point);
    if (!has_value(follower, thread) || !next_is_at(follower, point)) {
        leave(follower, thread);
        return false;
    }
    *value = follower->next.value;
    thread->plain_events += site_kind_is_plain(point.site->kind);
    thread->expected = SITE_NONE;
    complete(follower, thread, point);
    return true;
}

void follower_keep_away(struct thread_state *state)
{
    followed(state)->is_away = true;
}

bool follower_is_away(const struct thread_state *thread)
{
    return ((const struct followed_thread *)thread)->is_away;
}

/* The report of a standstill needs each thread to get as far as what it blocks on. */
static bool may_end_anywhere(const struct follower *follower)
{
    enum outcome outcome = follower->manifest->outcome;

    if (!follower->next.site)
        return outcome != OUTCOME_DEADLOCK && outcome != OUTCOME_LIVELOCK;
    return !is_optional(follower, follower->next.site);
}

bool follower_step_aside(struct follower *follower, struct thread_state *state)
{
    struct followed_thread *thread = followed(state);

    enter(thread);
    if (!at_switch(follower, thread) || !may_end_anywhere(follower)) {
        leave(follower, thread);
        return false;
    }
    thread->is_away = true;
    hand_over(follower, thread);
    return true;
}

void follower_resume(struct follower *follower, struct thread_state *state)
{
    struct followed_thread *thread = followed(state);

    thread->kernel_id = task_own_id();
    if (thread->phase == PHASE_INSIDE) {
        token_take(&thread->seat);
        leave(follower, thread);
    }
}

const struct site *follower_next_overflow(struct follower *follower, struct thread_state *state,
                                          const struct point *event, int64_t *value)
{
    struct followed_thread *thread = followed(state);

    if (event)
        reach(follower, thread, *event);
    else
        enter(thread);

    const struct site *site = &follower->manifest->sites[follower->next.site];
    bool is_due = has_value(follower, thread) && site->kind == SITE_OVERFLOW;
    *value = follower->next.value;
    leave(follower, thread);
    return is_due ? site : NULL;
}

bool follower_is_waiting(const struct thread_state *thread)
{
    return ((const struct followed_thread *)thread)->phase == PHASE_INSIDE;
}

void follower_refuse(struct follower *follower, struct thread_state *state, const char *seen)
{
    enter(followed(state));
    diverge(follower, followed(state), describe_next(follower, followed(state)), seen);
}

void follower_end(struct follower *follower, struct thread_state *state)
{
    struct followed_thread *thread = followed(state);

    enter(thread);
    if (!at_switch(follower, thread) || follower->next.site)
        diverge(follower, thread, describe_next(follower, thread), "the end of the thread");
    token_mark(MARK_END, state->index, 0);
    hand_over(follower, thread);
}

void follower_await_end(struct follower *follower)
{
    token_take(&follower->end_seat);
}

/* Observing */

void follower_set_observer(struct follower *follower, const struct follower_observer *observer)
{
    follower->observer = observer;
}

void follower_pass_on_accesses(struct follower *follower, struct thread_state *state, bool passes)
{
    follower->passes_on_accesses = passes;
    if (!passes && !follower_is_observed(follower))
        atomic_store_explicit(&state->guard_limit, followed(state)->act_limit, memory_order_relaxed);
}

/* Diagnosing */

void follower_observe_from(struct follower *follower, uint64_t turn)
{
    follower->first_observed_turn = turn;
}

bool follower_is_observed(const struct follower *follower)
{
    return follower->switches >= follower->first_observed_turn;
}

uint64_t follower_recorded_turn(const struct thread_state *thread)
{
    return ((const struct followed_thread *)thread)->recorded_turn;
}

uint64_t follower_recorded_events(const struct follower *follower, uint32_t index)
{
    return events_of(&follower->threads[index]) - follower->threads[index].plain_events;
}

bool follower_drop(struct follower *follower, struct thread_state *thread)
{
    follower->has_dropped = followed(thread)->is_dropped = true;
    while (follower->next.type != RECORD_SWITCH)
        read_next(follower);
    return follower->next.site != SITE_NONE;
}

void follower_go_on_without(struct follower *follower, struct thread_state *thread)
{
    hand_over(follower, followed(thread));
}

/* The watchdog */

static void overtake(struct follower *follower, struct followed_thread *holder, uint64_t progress)
{
    enum phase running = PHASE_RUNNING;

    if (!atomic_compare_exchange_strong(&holder->phase, &running, PHASE_OVERTAKEN))
        return;
    token_mark(MARK_OVERTAKE, holder->state.index, 0);
    if (follower->holder != holder || holder->state.progress != progress || !at_switch(follower, holder)) {
        /* It moved on at the last moment, and keeps the token. */
        token_give(&holder->seat);
        return;
    }
    token_unpin(holder->kernel_id);
    hand_over(follower, holder);
}

void follower_watch(struct follower *follower, bool may_stall)
{
    struct followed_thread *holder = follower->holder;
    uint64_t progress = holder->state.progress;

    if (may_stall) {
        follower->stall = (struct stall){0};
        return;
    }
    stall_observe(&follower->stall, progress + follower->switches, holder->kernel_id);
    if (holder->phase == PHASE_RUNNING && follower_may_act(&holder->state) &&
        follower->next.type == RECORD_SWITCH) {
        if (stall_is_settled(&follower->stall))
            overtake(follower, holder, progress);
    } else if (stall_is_hopeless(&follower->stall, follower->manifest->milliseconds)) {
        diverge(follower, holder, describe_next(follower, holder),
                holder->kernel_id ? stall_describe(&follower->stall) : "the thread never began");
    }
}

uint64_t follower_events(const struct follower *follower)
{
    uint64_t events = 0;

    for (size_t i = 0; i < follower->manifest->thread_count; i++)
        events += events_of(&follower->threads[i]);
    return events;
}

uint64_t follower_switches(const struct follower *follower)
{
    return follower->switches;
}
