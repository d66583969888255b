#include "agent/observer.h"

#include "agent/jni_util.h"
#include "agent/observed_window.h"
#include "agent/timeline_objects.h"
#include "agent/timeline_stacks.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/names.h"
#include "races/happens_before.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    FIRST_RECEIVERS = 8,
    /*
     * A loop may make any number of plain accesses between two events. So each costs some credit, as does a
     * use of a class, and without credit they go unseen until the next event.
     */
    ACCESS_COST = 16,
    EVENT_CREDIT = 8 * ACCESS_COST,
    TURN_CREDIT = 64 * ACCESS_COST,
    MOST_CREDIT = 4096 * ACCESS_COST,
    RACE_LOCATION_BITS = 16,
    LOCAL_REFERENCES = 32,
};

struct observer observer;

/* The token is not enough, since the watchdog may overtake a thread or finish the run. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct follower *follower;
static struct race_detector *detector;
static uint64_t events;
static enum closeness closeness;
static bool is_recording;
static bool is_livelock;
static _Atomic bool is_over;
static bool has_had_threads;
static int credit = MOST_CREDIT;
static bool has_missed_accesses;

/* What the JNI calls in between must leave as it was. */
static jthrowable suspended;
static int saved_errno;

bool observer_enter(struct jvm_thread *thread)
{
    if (!observer.writer || is_over)
        return false;
    pthread_mutex_lock(&lock);
    saved_errno = errno;
    if (thread) {
        suspended = jni_suspend_exception(thread->env);
        (*thread->env)->PushLocalFrame(thread->env, LOCAL_REFERENCES);
    }
    return true;
}

void observer_leave(struct jvm_thread *thread)
{
    if (thread) {
        (*thread->env)->PopLocalFrame(thread->env, NULL);
        jni_resume_exception(thread->env, suspended);
    }
    errno = saved_errno;
    pthread_mutex_unlock(&lock);
}

static bool is_in_window(void)
{
    return closeness == IN_WINDOW || closeness == NEAR_CLIMAX;
}

/* Writing */

/* The first calls from each line count too, since an object gets its field's name at first sight or never. */
static bool wants_receiver(const struct timeline_place *caller)
{
    static uint8_t *calls;
    static size_t capacity;

    if (closeness == NEAR_CLIMAX)
        return true;
    calls = memory_grow(calls, &capacity, caller->id + 1, sizeof *calls);
    return calls[caller->id] < FIRST_RECEIVERS && ++calls[caller->id];
}

/* A call is known by the frame that the user's code called, and is a new one once it begins again. */
static struct timeline_object receiver_of(struct jvm_thread *thread, const struct timeline_frame *stack)
{
    struct observed_thread *self = observed(thread);
    const struct timeline_frame *called = timeline_called_frame(stack);

    if (!called || called->caller->place->origin != CODE_USER) {
        self->call = NULL;
        return (struct timeline_object){0};
    }
    if (!self->call || self->call == stack || timeline_user_frame(self->call) != called->caller ||
        !name_equals(timeline_called_frame(self->call)->place->method_name, called->place->method_name)) {
        self->call = stack;
        self->receiver = wants_receiver(called->caller->place) ? timeline_name_receiver(thread->env, called)
                                                               : (struct timeline_object){0};
    }
    return self->receiver;
}

static struct timeline_step bare_step(const struct jvm_thread *thread, enum timeline_op op)
{
    return (struct timeline_step){
        .event = observed(thread)->event, .thread = thread->state->index, .op = op, .other = THREAD_NONE};
}

struct timeline_step observer_step(struct jvm_thread *thread, enum timeline_op op)
{
    struct timeline_step step = bare_step(thread, op);

    step.stack = timeline_stack_of(thread->env, NULL);
    step.receiver = receiver_of(thread, step.stack);
    return step;
}

static void append(struct timeline_step *step)
{
    step->nanos = (uint64_t)clock_nanos(CLOCK_MONOTONIC);
    step->after.nanos = step->nanos;
    step->index = timeline_append(observer.writer, step);
}

static void finish_release(struct observed_thread *self)
{
    struct timeline_step release = self->releasing;

    self->releasing.op = OP_NONE;
    release.event = self->event;
    if (release.op && observed_hold(&release)) {
        append(&release);
        if (release.op == OP_WAIT)
            self->waiting = release;
    }
}

static bool begins_wait(enum timeline_op op)
{
    return op >= OP_BLOCK && op <= OP_INPUT;
}

void observer_write(struct timeline_step *step)
{
    struct observed_thread *self = &observer.threads[step->thread];

    if (step->op != OP_PREEMPT)
        finish_release(self);
    /* It has given up on the lock, or on its input. */
    if ((self->waiting.op == OP_BLOCK || self->waiting.op == OP_INPUT) && step->op != OP_LOCK &&
        step->op != OP_STUCK) {
        struct timeline_step wake = self->waiting;
        wake.op = OP_WAKE;
        wake.event = step->event;
        append(&wake);
    }
    append(step);
    self->waiting = begins_wait(step->op) ? *step : (struct timeline_step){0};
}

static struct timeline_step describe(struct jvm_thread *thread, const struct site *site)
{
    struct timeline_step step = observer_step(thread, observed_op(site));

    observed_describe(thread, site, &step);
    return step;
}

/* Thread's own methods lock it, to start it and to join it. */
static bool is_plumbing(const struct site *site)
{
    return (site->kind == SITE_MONITOR_ENTER || site->kind == SITE_MONITOR_EXIT) &&
           name_equals(site->class_name, "java/lang/Thread");
}

/* No field can hold an object yet while its constructor runs, so it would go without a name. */
static bool is_construction(const struct jvm_thread *thread, const struct site *site)
{
    jobject subject = observed(thread)->subject.object;

    if (!timeline_is_access(observed_op(site)) || !subject || timeline_known_object(subject).label)
        return false;
    const struct timeline_frame *stack = timeline_stack_of(thread->env, NULL);
    const struct timeline_frame *user = timeline_user_frame(stack);

    for (; stack != user; stack = stack->caller) {
        if (name_equals(stack->place->method_name, "<init>"))
            return true;
    }
    return name_equals(site->method_name, "<init>") && site_kind_writes(site->kind);
}

/* Races */

static void note_order(struct jvm_thread *thread, const struct site *site, int64_t value)
{
    struct subject subject = observed(thread)->subject;
    uint32_t index = thread->state->index;

    if (site->kind == SITE_THREAD_START)
        happens_before_start(detector, index, (uint32_t)value);
    else if (site->kind == SITE_THREAD_BEGIN)
        happens_before_begin(detector, index, index == THREAD_SHUTDOWN);
    else if (!site_kind_is_plain(site->kind))
        happens_before_step(
            detector, index, site->kind,
            timeline_location(
                timeline_name_object(thread->env, subject.object ? subject.object : thread->object, NULL),
                (int32_t)subject.offset));
}

/* An initialiser comes before every use of its class, which no event shows. */
static void check_race(const struct jvm_thread *thread, struct timeline_step *step)
{
    struct race_access earlier;

    if (!thread->initialiser_depth && step->object.label &&
        race_check(detector, step->slot < 0 ? RACE_ELEMENTS : RACE_FIELDS,
                   timeline_location(step->object, step->slot), step->op == OP_WRITE,
                   (struct race_access){.thread = step->thread, .when = timeline_count(observer.writer) + 1},
                   &earlier)) {
        step->flags |= STEP_RACES;
        step->after = (struct timeline_link){.index = earlier.when, .thread = earlier.thread};
    }
}

/* Events */

static bool is_jdks_own(const struct timeline_frame *stack)
{
    return !stack || timeline_user_frame(stack)->place->origin == CODE_JDK;
}

static void write_detail(struct jvm_thread *thread, const struct site *site)
{
    jobject subject = observed(thread)->subject.object;
    struct timeline_step step = observer_step(thread, observed_op(site));
    struct lock_call call = observed_lock_call(step.stack);

    /* What happens inside a lock is no step. But it may be the first sight of it, and so the time to name it.
     */
    if (call.op && subject && !timeline_known_object(subject).label)
        timeline_name_receiver(thread->env, call.frame);
    if (call.op || (is_jdks_own(step.stack) && (site_kind_is_plain(site->kind) || step.op == OP_OTHER)))
        return;
    observed_describe(thread, site, &step);
    if (step.op == OP_READ && step.text && closeness == NEAR_CLIMAX)
        step.value = observed_value(thread, site);
    if (timeline_is_access(step.op) && has_missed_accesses) {
        step.flags |= STEP_AFTER_GAP;
        has_missed_accesses = false;
    }
    finish_release(observed(thread));
    if (step.flags & STEP_PLAIN && observed(thread)->waiting.op == OP_NONE)
        check_race(thread, &step);
    observer_write(&step);
}

/* Only the outermost entry and exit are steps, so the others need no stack. Nor does an exit, far from the
 * end. */
static void write_monitor(struct jvm_thread *thread, const struct site *site)
{
    struct timeline_step step = bare_step(thread, observed_op(site));

    step.object = timeline_known_object(observed(thread)->subject.object);
    bool is_known = step.object.label;
    if (is_known && !observed_hold(&step))
        return;
    if (!is_known || step.op == OP_LOCK || is_in_window())
        step = describe(thread, site);
    if (is_recording && step.op == OP_LOCK && observed(thread)->pending.op)
        step.flags |= STEP_CLOSE_BEHIND;
    if (is_known || observed_hold(&step))
        observer_write(&step);
}

static void write_wake(struct jvm_thread *thread, bool was_interrupted)
{
    struct timeline_step step = observed(thread)->waiting;

    /* A lock's own calls say when a wait for it ends. */
    if (!step.op || observed_lock_call(step.stack).op)
        return;
    if (step.op == OP_JOIN)
        observed(thread)->joined = step.other;
    step.flags = (step.op == OP_WAIT ? STEP_HOLDS : 0) | (was_interrupted ? STEP_THROWS : 0);
    step.op = OP_WAKE;
    step.event = events;
    if (step.flags & STEP_HOLDS)
        observed_hold(&step);
    observer_write(&step);
}

static void write_blocked(struct timeline_step *step, unsigned flags)
{
    step->op = OP_BLOCK;
    step->flags = flags;
    step->other = observed_holder(step->object, step->thread);
    if (observer.threads[step->thread].waiting.op != OP_BLOCK)
        observer_write(step);
}

static void write_synchronisation(struct jvm_thread *thread, const struct site *site, int64_t value)
{
    struct timeline_step step = describe(thread, site);
    struct lock_call call = observed_lock_call(step.stack);

    if (step.op == OP_START)
        observed_name_child(thread, step.other = (uint32_t)value);
    if (step.op == OP_WAIT || step.op == OP_NOTIFY || step.op == OP_NOTIFY_ALL)
        observed_hold(&step);
    if (step.op == OP_PARK && call.op == OP_LOCK)
        write_blocked(&step, call.flags);
    else if (!call.op)
        observer_write(&step);
}

/* The join of a thread that has ended does not wait, but orders what follows all the same. */
static void write_join(struct jvm_thread *thread)
{
    struct timeline_step step = observer_step(thread, OP_JOIN);

    step.other = observed_thread_index(observed(thread)->subject.object);
    if (step.other == THREAD_NONE || step.other == observed(thread)->joined || !step.stack ||
        !step.stack->caller || !name_equals(step.stack->caller->place->method_name, "join"))
        return;
    observer_write(&step);
    write_wake(thread, false);
}

static void write_event(struct jvm_thread *thread, const struct site *site, int64_t value)
{
    enum timeline_op op = observed_op(site);

    if (op == OP_LOCK || op == OP_UNLOCK)
        write_monitor(thread, site);
    else if (site->kind == SITE_THREAD_ALIVE && !value)
        write_join(thread);
    else if (op == OP_WAKE)
        write_wake(thread, value);
    else if (op < OP_READ || (has_had_threads && (op == OP_INIT_BEGIN || op == OP_INIT_END)))
        write_synchronisation(thread, site, value);
    else if (is_in_window() && site->kind != SITE_UNCAUGHT && op != OP_USE_CLASS)
        write_detail(thread, site);
}

static void add_credit(struct jvm_thread *thread, int amount)
{
    credit = credit + amount < MOST_CREDIT ? credit + amount : MOST_CREDIT;
    bool sees_accesses = credit > 0 && is_in_window();

    has_missed_accesses |= !sees_accesses;
    /* With one thread nothing can race, and a program's start has many plain accesses. */
    follower_pass_on_accesses(follower, thread->state, sees_accesses && has_had_threads);
}

static bool is_always_written(const struct site *site)
{
    enum timeline_op op = observed_op(site);

    return op < OP_READ || op == OP_INIT_BEGIN || op == OP_INIT_END || site->kind == SITE_THREAD_ALIVE;
}

static void count_event(const struct site *site)
{
    bool was_in_window = is_in_window();

    events++;
    has_had_threads |= site->kind == SITE_THREAD_START;
    closeness = window_closeness(events);
    /* It has missed what ordered the accesses so far before those to come. */
    if (is_in_window() && !was_in_window)
        race_detector_reset(detector);
}

/* The millions of steps that it took to be sure of a livelock only repeat the first few. */
static void end_early(struct jvm_thread *thread)
{
    observing_standstill(thread->env);
    observing_finish();
    follower_pass_on_accesses(follower, thread->state, false);
    follower_set_observer(follower, NULL);
}

static void completed(struct thread_state *state, struct point point, int64_t value)
{
    struct jvm_thread *thread = state->jvm;
    struct observed_thread *self = observed(thread);
    const struct site *site = point.site;

    count_event(site);
    self->event = events;
    bool is_detailed = is_in_window();
    if ((is_detailed || self->releasing.op || is_always_written(site)) && observer_enter(thread)) {
        if (site_kind_writes(site->kind))
            finish_release(self);
        bool is_unseen = is_detailed && is_construction(thread, site);
        if (!is_unseen && !is_plumbing(site))
            write_event(thread, site, value);
        if (is_detailed && !is_unseen)
            note_order(thread, site, value);
        observer_leave(thread);
    }
    self->subject = (struct subject){0};
    self->pending.op = OP_NONE;
    add_credit(thread, EVENT_CREDIT);
    if (is_livelock && closeness == PAST_CLIMAX)
        end_early(thread);
}

void observing_expect(struct jvm_thread *thread, struct subject subject)
{
    if (observer.writer)
        observed(thread)->subject = subject;
}

void observing_pass(struct jvm_thread *thread, struct point point)
{
    bool is_access = site_kind_is_plain(point.site->kind);

    if (!observer_enter(thread))
        return;
    observed(thread)->pending.op = OP_NONE;
    if (is_access && credit > 0 && is_in_window() && !is_construction(thread, point.site))
        write_detail(thread, point.site);
    if (credit > 0)
        add_credit(thread, is_access ? -ACCESS_COST : -1);
    observed(thread)->subject = (struct subject){0};
    observer_leave(thread);
}

/* Switches */

static bool is_worth_telling(enum timeline_op pending)
{
    return pending != OP_BEGIN && pending != OP_END && pending != OP_YIELD;
}

static void write_pause(struct jvm_thread *thread, const struct site *site)
{
    struct observed_thread *self = observed(thread);
    struct timeline_step step = describe(thread, site);
    struct lock_call call = observed_lock_call(step.stack);

    if (call.op) {
        step = observer_step(thread, call.op);
        step.flags = call.flags;
        step.object = timeline_name_receiver(thread->env, call.frame);
    } else if (step.op == OP_OTHER) {
        step.op = OP_NONE;
        step.text = NULL;
    }
    self->pending = step;
    self->pending.op = OP_STUCK;
    self->pending.pending = step.op;
    if (site->kind == SITE_MONITOR_ENTER && observed_holder(step.object, step.thread) != THREAD_NONE) {
        write_blocked(&step, 0);
    } else if (site->kind == SITE_INPUT || site->kind == SITE_RECEIVED) {
        step.op = OP_INPUT;
        observer_write(&step);
    } else if (is_in_window() && is_worth_telling(step.op) && site->kind != SITE_PAUSE) {
        step.pending = step.op;
        step.op = OP_PREEMPT;
        observer_write(&step);
    }
}

static void pausing(struct thread_state *state, struct point point)
{
    struct jvm_thread *thread = state->jvm;
    struct observed_thread *self = observed(thread);
    enum site_kind kind = point.site->kind;
    bool may_block = kind == SITE_MONITOR_ENTER || kind == SITE_INPUT || kind == SITE_RECEIVED;

    if (!observer_enter(thread))
        return;
    if (!self->waiting.op && (may_block || is_in_window()) && !is_plumbing(point.site))
        write_pause(thread, point.site);
    credit = credit < TURN_CREDIT ? TURN_CREDIT : credit;
    observer_leave(thread);
}

/* Starting and ending */

void observing_load(const struct manifest *manifest)
{
    struct error error;

    if (!agent.options.timeline)
        return;
    if (!timeline_objects_load())
        agent_fail("this JVM is not supported: it refused to tag objects");
    observer.writer = timeline_create(agent.options.timeline, TIMELINE_FROM_REPLAY, &error);
    if (!observer.writer)
        agent_fail("%s", error.message);
    observer.threads = memory_new(manifest->thread_count, sizeof *observer.threads);
    for (uint32_t i = 0; i < manifest->thread_count; i++)
        timeline_name_thread(observer.writer, i, manifest->threads[i].name);
    detector = race_detector_new(RACE_LOCATION_BITS);
    window_find(agent.options.in, manifest);
    is_recording = !manifest->explored;
    is_livelock = manifest->outcome == OUTCOME_LIVELOCK;
    agent.rewriting.watch = true;
    agent.rewriting.observed = true;
}

void observing_start(JNIEnv *env, struct follower *followed)
{
    static const struct follower_observer OBSERVER = {completed, pausing};

    if (!observer.writer)
        return;
    follower = followed;
    timeline_stacks_start(env, observer.writer);
    timeline_objects_start(env, observer.writer);
    follower_set_observer(follower, &OBSERVER);
}

void observing_finish(void)
{
    struct error error;

    if (observer.writer && !atomic_exchange(&is_over, true) && !timeline_finish(observer.writer, &error))
        agent_remark("%s", error.message);
}
