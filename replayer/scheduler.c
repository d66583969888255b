#include "replayer/scheduler.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/tasks.h"
#include "races/happens_before.h"
#include "replayer/model.h"
#include "schedules/manifest.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Each reading of the clock takes this long, so that no two are equal. */
enum {
    CLOCK_READ_NANOS = 1000
};

/* In a long lull, each thread in turn takes this many steps, and each step takes this long. */
enum {
    FAIR_TURN_STEPS = 256,
    LULL_STEP_NANOS = 4000
};

/*
 * Input from this process itself is nearly always there at once, but a busy kernel can delay it. So it
 * gets this long before a deadlock is declared, and before a deadline fires that is meant not to.
 */
enum {
    DEADLOCK_GRACE_MILLIS = 200,
    DEADLINE_GRACE_MILLIS = 20
};

enum {
    OUTSIDE_INPUT_MILLIS = 10
};

/* An unwinding thread throws where it would block, which leaves locks in order, and else this often. */
enum {
    STEPS_BETWEEN_THROWS = 512,
    UNWINDING_STEP_LIMIT = 20000
};

struct scheduler {
    const struct scheduler_host *host;
    struct model model;
    struct chooser *chooser;
    struct race_detector *races;
    /* Every thread of this schedule, by index. The ones past `thread_count` are spares. */
    struct model_thread **threads;
    size_t thread_count;
    size_t thread_capacity;
    struct step *steps;
    size_t step_capacity;
    /* Unless it is NULL, nothing but this thread's own step has changed since `steps` was filled in. */
    const struct model_thread *steps_fit;
    size_t non_daemons;
    struct model_thread *_Atomic holder;
    _Atomic uint64_t position;
    bool input_may_have_changed;
    bool input_may_be_in_flight;
    bool is_unwinding;
    bool shutdown_is_live;

    struct lull lull;
};

static struct model_thread *modelled(const struct thread_state *thread)
{
    return (struct model_thread *)thread;
}

struct scheduler *scheduler_new(const struct scheduler_host *host, struct scheduler_limits limits)
{
    struct scheduler *scheduler = memory_new(1, sizeof *scheduler);

    scheduler->host = host;
    scheduler->model.limits = limits;
    return scheduler;
}

void scheduler_free(struct scheduler *scheduler)
{
    for (size_t i = 0; i < scheduler->thread_capacity; i++)
        free(scheduler->threads[i]);
    monitor_table_free(&scheduler->model.monitors);
    free(scheduler->model.threads);
    free(scheduler->threads);
    free(scheduler->steps);
    free(scheduler);
}

/* Threads */

static void set_step(struct model_thread *thread, struct point point, uint64_t location)
{
    thread->point = point;
    thread->step.kind = point.site->kind;
    thread->step.site = point.site->hash;
    thread->step.location = location;
    thread->step.writes = site_kind_writes(point.site->kind);
}

static struct model_thread *create_thread(struct scheduler *scheduler, uint64_t key,
                                          struct thread_traits traits)
{
    static struct site begin;
    size_t index = scheduler->thread_count++;

    if (!begin.kind)
        begin = site_builtin(SITE_THREAD_BEGIN);
    scheduler->threads =
        memory_grow(scheduler->threads, &scheduler->thread_capacity, index + 1, sizeof(void *));
    if (!scheduler->threads[index])
        scheduler->threads[index] = memory_new(1, sizeof(struct model_thread));

    struct model_thread *thread = scheduler->threads[index];
    *thread = (struct model_thread){
        .state.index = index, .traits = traits, .step = {.thread = index, .thread_key = key}};
    set_step(thread, (struct point){SITE_THREAD_BEGIN, &begin}, 0);
    return thread;
}

static void make_live(struct scheduler *scheduler, struct model_thread *thread)
{
    struct model *model = &scheduler->model;
    size_t position = model->count++;

    model->threads = memory_grow(model->threads, &model->capacity, model->count, sizeof(void *));
    scheduler->steps =
        memory_grow(scheduler->steps, &scheduler->step_capacity, model->count, sizeof(struct step));
    for (; position > 0 && model->threads[position - 1]->state.index > thread->state.index; position--) {
        model->threads[position] = model->threads[position - 1];
        model->threads[position]->position = position;
    }
    model->threads[position] = thread;
    thread->position = position;
    scheduler->non_daemons += !thread->traits.is_daemon;
}

void scheduler_cancel(struct scheduler *scheduler, struct thread_state *state)
{
    struct model *model = &scheduler->model;
    struct model_thread *thread = modelled(state);

    model->count--;
    for (size_t position = thread->position; position < model->count; position++) {
        model->threads[position] = model->threads[position + 1];
        model->threads[position]->position = position;
    }
    thread->position = CHOICE_NONE;
    scheduler->non_daemons -= !thread->traits.is_daemon;
}

void scheduler_start(struct scheduler *scheduler, struct chooser *chooser, struct race_detector *races)
{
    scheduler->chooser = chooser;
    scheduler->steps_fit = NULL;
    scheduler->races = races;
    scheduler->thread_count = 0;
    scheduler->non_daemons = 0;
    scheduler->is_unwinding = false;
    scheduler->shutdown_is_live = false;
    scheduler->model.count = 0;
    scheduler->model.timeouts = 0;
    scheduler->model.has_forgotten_thread = false;
    scheduler->model.monitors.count = 0;
    scheduler->model.jump_left = scheduler->model.limits.jump_nanos;
    scheduler->model.jumped = 0;
    scheduler->model.now = 0;
    if (races)
        race_detector_reset(races);

    struct model_thread *main =
        create_thread(scheduler, thread_key(0, THREAD_MAIN), (struct thread_traits){0});
    create_thread(scheduler, thread_key(0, THREAD_SHUTDOWN), (struct thread_traits){0});
    make_live(scheduler, main);
    scheduler->holder = main;
    main->seat.given++;
}

struct thread_state *scheduler_first_thread(struct scheduler *scheduler, uint32_t index)
{
    return &scheduler->threads[index]->state;
}

struct thread_state *scheduler_spawn(struct scheduler *scheduler, struct thread_state *parent,
                                     struct thread_traits traits)
{
    uint64_t key = thread_key(modelled(parent)->step.thread_key, modelled(parent)->children++);
    struct model_thread *child = create_thread(scheduler, key, traits);

    make_live(scheduler, child);
    model_note_step(&scheduler->model, child);
    if (scheduler->races)
        happens_before_start(scheduler->races, parent->index, child->state.index);
    return &child->state;
}

/* Choosing */

static struct model_thread *admit_shutdown(struct scheduler *scheduler)
{
    struct model_thread *shutdown = scheduler->threads[THREAD_SHUTDOWN];

    if (!scheduler->shutdown_is_live)
        make_live(scheduler, shutdown);
    scheduler->shutdown_is_live = true;
    return shutdown;
}

static bool can_unwind(const struct scheduler *scheduler, const struct model_thread *thread)
{
    if (thread->state.index == THREAD_SHUTDOWN && !thread->wait && thread->step.kind == SITE_THREAD_BEGIN)
        return false;
    if (thread->traits.is_resident)
        return model_readiness(&scheduler->model, thread) <= STEP_TIMEOUT;
    /* A thread that is about to enter a monitor can throw instead. */
    return thread->step.kind == SITE_MONITOR_ENTER || model_monitor_allows(&scheduler->model, thread);
}

/* Residents are left to time out, as they would in an idle program. */
static struct model_thread *choose_to_unwind(struct scheduler *scheduler, struct model_thread *current)
{
    struct model *model = &scheduler->model;
    struct model_thread *next =
        current && !current->is_demoted && can_unwind(scheduler, current) ? current : NULL;
    size_t first = current ? current->position + 1 : 0;

    for (size_t i = 0; !next && i < model->count; i++) {
        struct model_thread *thread = model->threads[(first + i) % model->count];
        next = can_unwind(scheduler, thread) ? thread : NULL;
    }
    for (size_t i = 0; !next && i < model->count; i++) {
        struct model_thread *thread = model->threads[i];
        thread->traits.is_resident &= !thread->traits.is_expendable;
        next = can_unwind(scheduler, thread) ? thread : NULL;
    }
    if (!next)
        return admit_shutdown(scheduler);
    if (++next->unwinding_steps > UNWINDING_STEP_LIMIT)
        scheduler->host->stuck();
    if (next->traits.is_resident && model_readiness(model, next) == STEP_TIMEOUT)
        model->now = next->deadline;
    return next;
}

static void offer_only(struct choice *choice, struct step *steps, size_t chosen)
{
    for (size_t i = 0; i < choice->count; i++) {
        if (i != chosen)
            steps[i].readiness = STEP_BLOCKED;
    }
}

/* Round robin, and deadlines in their order. */
static size_t fair_choice(const struct scheduler *scheduler, const struct choice *choice)
{
    bool keeps_turn = choice->current != CHOICE_NONE && scheduler->lull.steps % FAIR_TURN_STEPS != 0;
    size_t first = choice->current == CHOICE_NONE ? 0 : choice->current + !keeps_turn;
    int64_t deadline = model_next_deadline(&scheduler->model);

    for (size_t i = 0;; i++) {
        size_t index = (first + i) % choice->count;
        enum readiness readiness = choice->steps[index].readiness;
        if (readiness <= STEP_IDLE ||
            (readiness == STEP_TIMEOUT && scheduler->model.threads[index]->deadline == deadline))
            return index;
    }
}

/* Nothing can run. Returns true once input has changed that. */
static bool await_input(struct scheduler *scheduler)
{
    struct model *model = &scheduler->model;
    int64_t deadline = model_next_deadline(model);

    if (!scheduler->host->expects_input()) {
        bool is_far = scheduler->input_may_be_in_flight && deadline - model->now > model->limits.jump_nanos;
        scheduler->input_may_be_in_flight &= !is_far;
        if (deadline == NO_DEADLINE)
            return model_poll_input(model, DEADLOCK_GRACE_MILLIS);
        return is_far && model_poll_input(model, DEADLINE_GRACE_MILLIS);
    }
    while (model->now < deadline && model_poll_input(model, OUTSIDE_INPUT_MILLIS)) {
        for (size_t i = 0; i < model->count; i++) {
            if (model_readiness(model, model->threads[i]) <= STEP_IDLE)
                return true;
        }
        model->now += OUTSIDE_INPUT_MILLIS * NANOS_PER_MILLI;
        scheduler->position++;
    }
    return model->now >= deadline;
}

static bool can_run(const struct choice *choice)
{
    for (size_t i = 0; i < choice->count; i++) {
        if (choice->steps[i].readiness <= STEP_IDLE)
            return true;
    }
    return false;
}

/* Such a step changes no other thread's readiness. Most are of this kind, and there may be many threads. */
static bool only_accesses_memory(const struct model_thread *thread)
{
    enum site_kind kind = thread->step.kind;

    return !thread->wait && !thread->is_demoted &&
           (kind == SITE_READ || kind == SITE_WRITE || kind == SITE_UPDATE || site_kind_is_plain(kind));
}

/* Returns false at a deadlock. */
static bool list_steps(struct scheduler *scheduler, const struct choice *choice,
                       const struct model_thread *current)
{
    struct model *model = &scheduler->model;
    bool hurry = lull_is_nearly_livelock(&scheduler->lull);

    if (current && scheduler->steps_fit == current && only_accesses_memory(current) &&
        !lull_is_long(&scheduler->lull)) {
        scheduler->steps[current->position] = current->step;
        scheduler->steps[current->position].readiness = STEP_READY;
        return true;
    }
    if (lull_is_long(&scheduler->lull))
        model->now += LULL_STEP_NANOS;
    if (scheduler->input_may_have_changed)
        model_poll_input(model, 0);
    scheduler->input_may_have_changed = false;

    bool can_go_on = model_list_steps(model, scheduler->steps, hurry);
    if (!can_run(choice) && await_input(scheduler))
        can_go_on = model_list_steps(model, scheduler->steps, hurry);
    return can_go_on;
}

static struct model_thread *choose(struct scheduler *scheduler, struct model_thread *current)
{
    struct model *model = &scheduler->model;
    struct step *steps = scheduler->steps;
    struct choice choice = {steps, model->count, current ? current->position : CHOICE_NONE};

    atomic_store_explicit(&scheduler->position, scheduler->position + 1, memory_order_relaxed);
    if (scheduler->is_unwinding)
        return choose_to_unwind(scheduler, current);

    bool deadlocked = !list_steps(scheduler, &choice, current) ||
                      (current && model_is_in_cycle(model, current)) || model->has_forgotten_thread;
    if (deadlocked || lull_is_livelock(&scheduler->lull)) {
        scheduler->host->standstill(deadlocked ? OUTCOME_DEADLOCK : OUTCOME_LIVELOCK);
        scheduler_unwind(scheduler);
        return choose_to_unwind(scheduler, current);
    }
    bool is_fair = lull_is_long(&scheduler->lull);
    bool holds_on = current && current->holding_on && steps[current->position].readiness == STEP_READY;

    if (is_fair || holds_on)
        offer_only(&choice, steps, is_fair ? fair_choice(scheduler, &choice) : current->position);

    size_t index = scheduler->chooser->choose(scheduler->chooser, &choice);
    scheduler->steps_fit =
        !is_fair && !holds_on && only_accesses_memory(model->threads[index]) ? model->threads[index] : NULL;
    if (steps[index].readiness == STEP_TIMEOUT)
        model_time_out(model, model->threads[index]);
    return model->threads[index];
}

static void hand_over(struct scheduler *scheduler, struct model_thread *to)
{
    scheduler->holder = to;
    token_give(&to->seat);
}

static void take_turn(struct scheduler *scheduler, struct model_thread *thread)
{
    token_take(&thread->seat);
    spin_reset(&thread->spin);
    scheduler->host->turn(&thread->state, thread->point);
}

/* Returns when the thread's step has been chosen. */
static void offer_step(struct scheduler *scheduler, struct model_thread *thread)
{
    thread->is_demoted |= spin_note(&thread->spin, &thread->step);

    struct model_thread *next = choose(scheduler, thread);
    if (next != thread) {
        hand_over(scheduler, next);
        take_turn(scheduler, thread);
    }
    thread->is_demoted = false;
    model_note_step(&scheduler->model, thread);
    lull_note_step(&scheduler->lull, thread->step.kind);
    scheduler->input_may_be_in_flight |= thread->step.kind == SITE_IO;
    scheduler->input_may_have_changed |= thread->step.kind == SITE_IO || thread->step.kind == SITE_INPUT;
    if (scheduler->races)
        happens_before_step(scheduler->races, thread->state.index, thread->step.kind, thread->step.location);
}

void scheduler_begin(struct scheduler *scheduler, struct thread_state *state)
{
    struct model_thread *thread = modelled(state);

    thread->kernel_id = task_own_id();
    /* Its first step was chosen while it may not have existed yet. */
    take_turn(scheduler, thread);
    lull_note_step(&scheduler->lull, SITE_THREAD_BEGIN);
    if (scheduler->races)
        happens_before_begin(scheduler->races, state->index, state->index == THREAD_SHUTDOWN);
}

void scheduler_end(struct scheduler *scheduler, struct thread_state *state)
{
    struct model_thread *thread = modelled(state);

    monitor_abandon(&scheduler->model.monitors, thread);
    scheduler_notify(scheduler, thread->step.location, true);
    scheduler_cancel(scheduler, state);
    if (!scheduler->non_daemons && !scheduler->is_unwinding)
        admit_shutdown(scheduler);
    hand_over(scheduler, choose(scheduler, NULL));
}

/* Steps */

/* A thread must not throw where it lets go of something, nor where the JVM or libc called the agent. */
static bool can_throw_at(enum site_kind kind)
{
    return kind == SITE_MONITOR_ENTER || kind == SITE_READ || kind == SITE_WRITE || kind == SITE_UPDATE ||
           kind == SITE_PLAIN_READ || kind == SITE_PLAIN_WRITE || kind == SITE_NANO_TIME ||
           kind == SITE_WALL_TIME || kind == SITE_INTERRUPT_FLAG || kind == SITE_THREAD_ALIVE;
}

static bool must_unwind(const struct scheduler *scheduler, const struct model_thread *thread)
{
    enum site_kind kind = thread->step.kind;

    if (!scheduler->is_unwinding || thread->traits.is_resident)
        return false;
    if (thread->wait || !model_monitor_allows(&scheduler->model, thread) || kind == SITE_THREAD_START ||
        kind == SITE_UNCAUGHT || kind == SITE_YIELD)
        return true;
    return can_throw_at(kind) && thread->unwinding_steps % STEPS_BETWEEN_THROWS >= STEPS_BETWEEN_THROWS - 2;
}

bool scheduler_step(struct scheduler *scheduler, struct thread_state *state, struct point point,
                    uint64_t location)
{
    struct model_thread *thread = modelled(state);
    struct monitor_table *monitors = &scheduler->model.monitors;
    enum site_kind kind = point.site->kind;

    set_step(thread, point, location);
    thread->is_demoted = kind == SITE_YIELD;
    offer_step(scheduler, thread);
    if (must_unwind(scheduler, thread))
        return false;

    if (kind == SITE_MONITOR_ENTER)
        monitor_enter(monitors, location, thread, 1);
    else if (kind == SITE_MONITOR_EXIT)
        monitor_exit(monitors, location, thread, 1);
    else if ((kind == SITE_NOTIFY || kind == SITE_NOTIFY_ALL) && monitor_owner(monitors, location) == thread)
        scheduler_notify(scheduler, location, kind == SITE_NOTIFY_ALL);
    return true;
}

enum wake_reason scheduler_wait(struct scheduler *scheduler, struct thread_state *state,
                                const struct scheduler_wait *wait)
{
    struct model_thread *thread = modelled(state);
    struct model *model = &scheduler->model;
    unsigned entries =
        wait->kind == SITE_WAIT ? monitor_exit(&model->monitors, wait->location, thread, UINT32_MAX) : 0;

    thread->wait = wait;
    thread->deadline =
        wait->nanos < 0 || wait->nanos > NO_DEADLINE / 4 ? NO_DEADLINE : model->now + wait->nanos;
    thread->is_signalled = false;
    thread->is_interrupted = wait->is_interrupted;
    thread->is_demoted = wait->nanos == 0 && wait->kind != SITE_INPUT;
    scheduler->input_may_have_changed |= wait->kind == SITE_INPUT;
    set_step(thread, wait->point, wait->location);
    offer_step(scheduler, thread);

    /* A notify must not be lost to a thread that throws, so one that had both keeps its interrupt. */
    bool throws = thread->is_interrupted && !thread->is_signalled &&
                  (wait->kind == SITE_WAIT || wait->kind == SITE_SLEEP);
    enum wake_reason reason = must_unwind(scheduler, thread) ? WAKE_TO_UNWIND
                              : throws                       ? WAKE_INTERRUPTED
                                                             : WAKE_NORMALLY;
    if (throws && scheduler->races)
        race_acquire(scheduler->races, state->index, wait->interrupt_location);
    thread->has_permit &= wait->kind != SITE_PARK;
    thread->wait = NULL;
    monitor_enter(&model->monitors, wait->location, thread, entries);
    return reason;
}

static bool is_in_wait_set(const struct model_thread *thread, uint64_t monitor)
{
    return thread->wait && thread->wait->kind == SITE_WAIT && thread->wait->location == monitor &&
           !thread->is_signalled && !thread->is_interrupted;
}

static void notify_one(struct scheduler *scheduler, uint64_t monitor, size_t waiters)
{
    struct model *model = &scheduler->model;
    uint64_t *keys = memory_new(waiters, sizeof *keys);
    size_t count = 0;

    for (size_t i = 0; i < model->count; i++) {
        if (is_in_wait_set(model->threads[i], monitor))
            keys[count++] = model->threads[i]->step.thread_key;
    }
    uint64_t chosen = keys[scheduler->chooser->pick_waiter(scheduler->chooser, keys, count)];
    for (size_t i = 0; i < model->count; i++)
        model->threads[i]->is_signalled |= model->threads[i]->step.thread_key == chosen;
    free(keys);
}

void scheduler_notify(struct scheduler *scheduler, uint64_t monitor, bool all)
{
    struct model *model = &scheduler->model;
    size_t waiters = 0;

    scheduler->steps_fit = NULL;
    for (size_t i = 0; i < model->count; i++)
        waiters += is_in_wait_set(model->threads[i], monitor);
    if (waiters > 1 && !all && !scheduler->is_unwinding) {
        notify_one(scheduler, monitor, waiters);
        return;
    }
    for (size_t i = 0; waiters && i < model->count; i++)
        model->threads[i]->is_signalled |= is_in_wait_set(model->threads[i], monitor);
}

void scheduler_unpark(struct scheduler *scheduler, struct thread_state *target)
{
    scheduler->steps_fit = NULL;
    modelled(target)->has_permit = true;
}

/* HotSpot also gives the target a permit, which outlasts the flag. */
void scheduler_interrupt(struct scheduler *scheduler, struct thread_state *target)
{
    modelled(target)->is_interrupted = true;
    scheduler_unpark(scheduler, target);
}

void scheduler_wake_muted(struct scheduler *scheduler)
{
    scheduler->steps_fit = NULL;
    for (size_t i = 0; i < scheduler->model.count; i++) {
        struct model_thread *thread = scheduler->model.threads[i];

        if (thread->wait && thread->state.muted) {
            thread->is_signalled |= thread->wait->kind == SITE_WAIT;
            thread->has_permit |= thread->wait->kind == SITE_PARK;
        }
    }
}

bool scheduler_is_locked(const struct scheduler *scheduler, const struct thread_state *thread,
                         uint64_t monitor)
{
    const void *owner = monitor_owner(&scheduler->model.monitors, monitor);

    return owner && owner != modelled(thread);
}

void scheduler_hold_on(struct thread_state *thread, int change)
{
    modelled(thread)->holding_on += change;
}

struct point scheduler_pending(const struct thread_state *thread)
{
    return modelled(thread)->point;
}

int scheduler_thread_state(const struct scheduler *scheduler, const struct thread_state *state)
{
    enum {
        RUNNABLE = 1,
        BLOCKED,
        WAITING,
        TIMED_WAITING
    };
    const struct model_thread *thread = modelled(state);
    const struct scheduler_wait *wait = thread->wait;
    bool is_waiting =
        wait && (wait->kind == SITE_SLEEP || wait->kind == SITE_WAIT || wait->kind == SITE_PARK);

    if (is_waiting && !thread->is_signalled && model_readiness(&scheduler->model, thread) > STEP_IDLE)
        return wait->nanos < 0 ? WAITING : TIMED_WAITING;
    return model_monitor_allows(&scheduler->model, thread) ? RUNNABLE : BLOCKED;
}

bool scheduler_has_had_threads(const struct scheduler *scheduler)
{
    return scheduler->thread_count > THREAD_SHUTDOWN + 1;
}

size_t scheduler_live_threads(const struct scheduler *scheduler)
{
    return scheduler->model.count;
}

/* The program may be spinning until some distant time, so before a livelock time passes ever faster. */
int64_t scheduler_clock(struct scheduler *scheduler)
{
    enum {
        HURRIED_FRACTION = 4096
    };
    struct model *model = &scheduler->model;
    bool hurry = lull_is_nearly_livelock(&scheduler->lull) && model->now < NO_DEADLINE / HURRIED_FRACTION;

    model->now += CLOCK_READ_NANOS + (hurry ? model->now / HURRIED_FRACTION : 0);
    return model->now;
}

int64_t scheduler_jumped(const struct scheduler *scheduler)
{
    return scheduler->model.jumped;
}

void scheduler_limit_jumps(struct scheduler *scheduler, int64_t nanos)
{
    scheduler->steps_fit = NULL;
    if (nanos < scheduler->model.jump_left)
        scheduler->model.jump_left = nanos < 0 ? 0 : nanos;
}

struct lull *scheduler_lull(struct scheduler *scheduler)
{
    return &scheduler->lull;
}

void scheduler_unwind(struct scheduler *scheduler)
{
    scheduler->is_unwinding = true;
    scheduler->races = NULL;
}

bool scheduler_is_unwinding(const struct scheduler *scheduler)
{
    return scheduler->is_unwinding;
}

bool scheduler_finish(struct scheduler *scheduler)
{
    struct model_thread *shutdown = scheduler->threads[THREAD_SHUTDOWN];

    scheduler_unwind(scheduler);
    monitor_abandon(&scheduler->model.monitors, shutdown);
    scheduler_cancel(scheduler, &shutdown->state);
    scheduler->shutdown_is_live = false;

    struct model_thread *next = choose_to_unwind(scheduler, NULL);
    if (next != shutdown) {
        hand_over(scheduler, next);
        token_take(&shutdown->seat);
    }
    return scheduler->model.count == 1;
}

uint64_t scheduler_position(const struct scheduler *scheduler)
{
    return scheduler->position;
}

struct thread_state *scheduler_holder(const struct scheduler *scheduler)
{
    return scheduler->holder ? &scheduler->holder->state : NULL;
}

int scheduler_holder_kernel_id(const struct scheduler *scheduler)
{
    const struct model_thread *holder = scheduler->holder;

    return holder ? holder->kernel_id : 0;
}
