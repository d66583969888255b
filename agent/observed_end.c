#include "agent/observer.h"

#include "agent/blocked.h"
#include "agent/jni_util.h"
#include "agent/timeline_stacks.h"
#include "common/memory.h"
#include "common/names.h"

#include <stdlib.h>

enum {
    /* Each costs a search among the loaded classes. */
    EXCEPTIONS_WITH_STACKS = 32,
    CAUSES = 4,
};

/* Exceptions */

/* This runs Java code, which may block, so it comes before observer_enter(). */
static jobjectArray trace_of(struct jvm_thread *thread, jthrowable exception)
{
    static _Atomic unsigned traces;

    return traces++ < EXCEPTIONS_WITH_STACKS ? thread_trace_of(thread, exception) : NULL;
}

void observing_uncaught(struct jvm_thread *thread, const struct uncaught *uncaught)
{
    JNIEnv *env = thread->env;
    jthrowable exception = uncaught->exception;

    if (!observer.writer)
        return;
    jfieldID cause = jni_field(env, jni_class(env, "java/lang/Throwable"), "cause", "Ljava/lang/Throwable;");
    for (int depth = 0; exception && depth <= CAUSES; depth++) {
        jobjectArray trace = trace_of(thread, exception);
        char *description = jni_describe_exception(env, exception);

        if (!observer_enter(thread)) {
            free(description);
            return;
        }
        observer_write(&(struct timeline_step){.event = observed(thread)->event,
                                               .thread = thread->state->index,
                                               .op = OP_FAIL,
                                               .flags = depth ? STEP_THROWS : 0,
                                               .other = THREAD_NONE,
                                               .text = timeline_add_text(observer.writer, description),
                                               .stack = timeline_stack_from_trace(env, trace)});
        observer_leave(thread);
        free(description);

        /* Until it is given a cause, an exception holds itself there. */
        jthrowable next = (*env)->GetObjectField(env, exception, cause);
        exception = (*env)->IsSameObject(env, next, exception) ? NULL : next;
    }
}

/* Standstills */

struct standstill {
    JNIEnv *env;
    struct timeline_step *steps;
    size_t count;
    size_t capacity;
};

static struct timeline_step stuck_step(JNIEnv *env, struct jvm_thread *thread)
{
    const struct observed_thread *self = observed(thread);
    struct timeline_step step = self->waiting.op ? self->waiting : self->pending;

    if (self->waiting.op) {
        step.pending =
            step.op == OP_BLOCK || (step.op == OP_WAIT && observed_was_notified(&step)) ? OP_LOCK : step.op;
    } else if (!step.op) {
        /* It is blocked inside the JVM, or running. */
        step = (struct timeline_step){
            .event = self->event, .thread = thread->state->index, .other = THREAD_NONE};
        step.stack = timeline_stack_of(env, thread->object);
        if (blocked_awaits_class(thread)) {
            char *name = class_name_to_dotted(memory_string(thread->last_class_use->owner));
            step.pending = OP_USE_CLASS;
            step.text = timeline_add_text(observer.writer, name);
            free(name);
        }
    }
    if (step.pending == OP_LOCK)
        step.other = observed_holder(step.object, step.thread);

    bool is_blocked = self->waiting.op || step.pending == OP_USE_CLASS || step.other != THREAD_NONE;
    step.op = OP_STUCK;
    step.flags |= is_blocked && !(step.flags & STEP_TIMED) ? 0 : STEP_LIVE;
    return step;
}

static void collect(struct jvm_thread *thread, void *context)
{
    struct standstill *all = context;

    if (!thread->state->jvm)
        return;
    all->steps = memory_grow(all->steps, &all->capacity, all->count + 1, sizeof *all->steps);
    all->steps[all->count++] = stuck_step(all->env, thread);
}

static bool is_initialising(const struct timeline_frame *stack, const char *class_name)
{
    while (stack && !(name_equals(stack->place->method_name, "<clinit>") &&
                      name_equals(stack->place->class_name, class_name)))
        stack = stack->caller;
    return stack;
}

/* Makes the step wait for the thread that runs the initialiser of its class, or of a superclass. */
static bool find_initialiser(const struct standstill *all, struct timeline_step *step)
{
    JNIEnv *env = all->env;
    jclass class = timeline_find_class(env, step->text->text);

    for (; class && step->other == THREAD_NONE; class = jni_superclass(env, class)) {
        char *name = class_name_to_dotted(jni_class_name(class));

        for (const struct timeline_step *other = all->steps; other < all->steps + all->count; other++) {
            if (other != step && is_initialising(other->stack, name)) {
                step->other = other->thread;
                step->text = timeline_add_text(observer.writer, name);
            }
        }
        free(name);
    }
    return step->other != THREAD_NONE;
}

/* A thread that waits for a superclass has begun to initialise the subclass, which others then wait for. */
static void link_class_uses(struct standstill *all)
{
    for (struct timeline_step *step = all->steps; step < all->steps + all->count; step++) {
        const struct timeline_text *used = step->text;

        if (step->pending != OP_USE_CLASS || !used || step->other != THREAD_NONE ||
            !find_initialiser(all, step) || step->text == used)
            continue;
        for (struct timeline_step *other = all->steps; other < all->steps + all->count; other++) {
            if (other->pending == OP_USE_CLASS && other->text == used && other->thread == step->other)
                other->other = step->thread;
        }
    }
}

static int compare_threads(const void *one, const void *other)
{
    return (int)((const struct timeline_step *)one)->thread -
           (int)((const struct timeline_step *)other)->thread;
}

void observing_standstill(JNIEnv *env)
{
    struct standstill all = {.env = env};

    if (!env || !observer_enter(NULL))
        return;
    threads_visit(collect, &all);
    /* They are visited in the order in which they began, which differs between replays. */
    if (all.steps)
        qsort(all.steps, all.count, sizeof *all.steps, compare_threads);
    link_class_uses(&all);
    for (size_t i = 0; i < all.count; i++)
        observer_write(&all.steps[i]);
    observer_leave(NULL);
    free(all.steps);
}
