#include "agent/observer.h"

#include "agent/timeline_objects.h"
#include "agent/timeline_stacks.h"
#include "common/memory.h"
#include "common/names.h"

struct hold {
    struct timeline_object lock;
    uint32_t thread;
    bool is_shared;
    /* 0 while the thread waits on it. */
    uint32_t entries;
    uint32_t entries_after_wait;
    int32_t condition;
    uint64_t notified_after;
};

/* Few locks are held at once, and the latest is the likeliest to be sought. */
static struct hold *holds;
static size_t hold_count;
static size_t hold_capacity;

static struct hold *hold_by_another(struct timeline_object lock, uint32_t thread)
{
    for (size_t i = hold_count; i-- > 0;) {
        if (timeline_is_same_object(holds[i].lock, lock) && holds[i].thread != thread && holds[i].entries)
            return &holds[i];
    }
    return NULL;
}

uint32_t observed_holder(struct timeline_object lock, uint32_t thread)
{
    const struct hold *hold = hold_by_another(lock, thread);

    return hold ? hold->thread : THREAD_NONE;
}

bool observed_was_notified(const struct timeline_step *wait)
{
    const struct hold *hold = hold_by_another(wait->object, wait->thread);

    return hold && hold->notified_after > wait->event;
}

static struct hold *own_hold(const struct timeline_step *step)
{
    bool is_shared = step->flags & STEP_SHARED;

    for (size_t i = hold_count; i-- > 0;) {
        if (timeline_is_same_object(holds[i].lock, step->object) && holds[i].thread == step->thread &&
            holds[i].is_shared == is_shared)
            return &holds[i];
    }
    return NULL;
}

static bool has_waiter(const struct timeline_step *notify)
{
    for (size_t i = 0; i < hold_count; i++) {
        if (timeline_is_same_object(holds[i].lock, notify->object) && !holds[i].entries &&
            holds[i].condition == notify->slot)
            return true;
    }
    return false;
}

bool observed_hold(struct timeline_step *step)
{
    struct hold *hold = own_hold(step);

    if (step->op == OP_LOCK && !hold) {
        holds = memory_grow(holds, &hold_capacity, hold_count + 1, sizeof *holds);
        holds[hold_count++] =
            (struct hold){step->object, step->thread, step->flags & STEP_SHARED, .entries = 1};
        return true;
    }
    if (!hold)
        return false;
    if (step->op == OP_LOCK) {
        hold->entries++;
    } else if (step->op == OP_UNLOCK && --hold->entries == 0) {
        *hold = holds[--hold_count];
        return true;
    } else if (step->op == OP_WAIT) {
        hold->entries_after_wait = hold->entries;
        hold->entries = 0;
        hold->condition = step->slot;
    } else if (step->op == OP_WAKE) {
        hold->entries = hold->entries_after_wait;
    } else if (step->op == OP_NOTIFY || step->op == OP_NOTIFY_ALL) {
        hold->notified_after = step->event;
        step->flags |= has_waiter(step) ? 0 : STEP_UNHEARD;
    }
    return step->op != OP_LOCK && step->op != OP_UNLOCK;
}

/* Calls */

static bool is_stamped(const struct timeline_place *place)
{
    return name_equals(place->class_name, TIMELINE_LOCKS_PACKAGE "StampedLock");
}

static struct lock_call classify(const struct timeline_frame *frame)
{
    const char *class = frame->place->class_name;
    const char *method = frame->place->method_name;
    struct lock_call call = {.frame = frame};

    if (!name_starts_with(class, TIMELINE_LOCKS_PACKAGE))
        return call;
    if (name_ends_with(class, "$ConditionObject")) {
        call.op = name_starts_with(method, "await")  ? OP_WAIT
                  : name_equals(method, "signal")    ? OP_NOTIFY
                  : name_equals(method, "signalAll") ? OP_NOTIFY_ALL
                                                     : OP_NONE;
    } else if (name_ends_with(class, "Lock") && !name_starts_with(method, "is") &&
               !name_starts_with(method, "get") && !name_starts_with(method, "as")) {
        bool unlocks = strcasestr(method, "unlock") || name_equals(method, "tryConvertToOptimisticRead");

        call.op = unlocks ? OP_UNLOCK : strcasestr(method, "lock") ? OP_LOCK : OP_NONE;
        call.flags = (name_ends_with(class, "$ReadLock") || strcasestr(method, "read") ? STEP_SHARED : 0) |
                     (!unlocks && name_starts_with(method, "try") ? STEP_TIMED : 0);
    }
    return call;
}

struct lock_call observed_lock_call(const struct timeline_frame *stack)
{
    struct lock_call outermost = {0};

    for (; stack && stack->place->origin == CODE_JDK; stack = stack->caller) {
        struct lock_call call = classify(stack);
        outermost = call.op ? call : outermost;
    }
    return outermost;
}

static void write_if_it_holds(struct timeline_step *step)
{
    if (observed_hold(step))
        observer_write(step);
}

/* Any thread may release it, and its stamp says which way it was held. Its methods call each other. */
static void call_stamped(struct timeline_step *step, bool has_returned)
{
    struct timeline_step release = *step;

    if (has_returned && step->op == OP_LOCK && own_hold(step))
        return;
    release.op = OP_UNLOCK;
    for (unsigned shared = 0; shared <= STEP_SHARED; shared++) {
        release.flags = shared;
        write_if_it_holds(&release);
    }
    release.flags = 0;
    release.thread = observed_holder(step->object, step->thread);
    if (release.thread != THREAD_NONE)
        write_if_it_holds(&release);
    if (step->op == OP_LOCK)
        write_if_it_holds(step);
}

/* Every exclusive lock sets its owner just inside a hold, also around a wait, but not when entered again. */
static void set_owner(struct observed_thread *self, struct timeline_step *step, bool has_owner)
{
    bool awaits = step->op == OP_WAIT;

    step->op = awaits ? (has_owner ? OP_WAKE : OP_WAIT) : (has_owner ? OP_LOCK : OP_UNLOCK);
    step->slot = awaits ? self->condition : 0;
    if (awaits)
        step->flags = has_owner ? STEP_HOLDS : self->awaits_with_limit ? STEP_TIMED : 0;
    if (has_owner)
        write_if_it_holds(step);
    else
        self->releasing = *step;
}

static int32_t condition_slot(JNIEnv *env, jobject condition, const struct timeline_frame *stack)
{
    return (int32_t)(timeline_location(timeline_name_object(env, condition, stack), 0) % INT32_MAX);
}

/* Of the ways to await a Condition, those with a limit are those with arguments. */
static bool has_limit(JNIEnv *env, const struct timeline_place *await)
{
    jmethodID method;
    jint slots = 0;

    if ((*agent.jvmti)
            ->GetFrameLocation(agent.jvmti, NULL, timeline_depth_of(env, await), &method, &(jlocation){0}) ==
        JVMTI_ERROR_NONE)
        (*agent.jvmti)->GetArgumentsSize(agent.jvmti, method, &slots);
    return slots > 1;
}

static void note_call(struct jvm_thread *thread, jobject object, jobject argument, bool has_returned)
{
    struct observed_thread *self = observed(thread);
    struct timeline_step step = observer_step(thread, OP_NONE);
    struct lock_call call = observed_lock_call(step.stack);

    /* A pool's worker is a lock only to tell whether it is busy. */
    if (!step.stack ||
        (step.stack->caller && name_ends_with(step.stack->caller->place->class_name, "Executor$Worker")))
        return;
    const struct timeline_place *hooked = step.stack->place;
    step.op = call.op;
    step.flags = call.flags;
    step.object = timeline_name_object(thread->env, timeline_lock_behind(thread->env, object), step.stack);
    if (name_equals(hooked->method_name, "setExclusiveOwnerThread")) {
        set_owner(self, &step, argument != NULL);
    } else if (call.op == OP_WAIT) {
        self->condition = condition_slot(thread->env, object, step.stack);
        self->awaits_with_limit = has_limit(thread->env, hooked);
    } else if (call.op == OP_NOTIFY || call.op == OP_NOTIFY_ALL) {
        step.slot = condition_slot(thread->env, object, step.stack);
        write_if_it_holds(&step);
    } else if (call.op && is_stamped(hooked)) {
        call_stamped(&step, has_returned);
    } else if (call.op) {
        write_if_it_holds(&step);
    }
}

void observing_lock_call(struct jvm_thread *thread, jobject self, jobject argument, bool has_returned)
{
    /* The rules' patterns match some static helpers too. */
    if (!self || !observer_enter(thread))
        return;
    note_call(thread, self, argument, has_returned);
    observer_leave(thread);
}
