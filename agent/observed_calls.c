/* The spans of traced methods, in an observed replay's timeline. */
#include "agent/observer.h"
#include "agent/timeline_stacks.h"
#include "agent/tracing.h"

/* A call is no event, and does not end a wait for a lock, so it bypasses observer_write(). */
static void add_step(JNIEnv *env, const struct traced_step *traced)
{
    struct jvm_thread *thread = thread_active();

    if (!thread || !observer_enter(thread))
        return;
    struct timeline_step step = tracing_timeline_step(observer.writer, traced, thread->state->index);

    step.event = observed(thread)->event;
    step.stack = timeline_stack_of(env, NULL);
    timeline_append(observer.writer, &step);
    observer_leave(thread);
}

void observing_trace(void)
{
    if (observer.writer)
        tracing_set_sink(add_step);
}
