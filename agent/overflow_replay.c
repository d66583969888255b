#include "agent/overflow.h"

#include "agent/edits.h"
#include "agent/hotspot.h"
#include "agent/imports.h"
#include "agent/jni_util.h"
#include "agent/stack.h"
#include "common/memory.h"
#include "common/names.h"
#include "common/stack_room.h"
#include "common/table.h"
#include "replayer/follower.h"
#include "rewriter/site_table.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    /* Room for the frames of nested class initialisers, which the JVM adds with no call. */
    UNCALLED_FRAMES = 4
};

/* NULL unless the schedule has an overflow. */
static struct follower *follower;

/* A call adds one frame at most, so after a look at the stack many calls need none. For the token's holder.
 */
static int64_t calls_to_skip;

bool overflow_counts_method(JNIEnv *env, jmethodID method)
{
    jclass class;

    if ((*agent.jvmti)->GetMethodDeclaringClass(agent.jvmti, method, &class) != JVMTI_ERROR_NONE)
        return false;
    bool counts = stack_is_program_class(env, class);
    (*env)->DeleteLocalRef(env, class);
    return counts;
}

/* The JVM asks the C library how large a stack has become. */
static int set_larger_stack(pthread_attr_t *attributes, size_t size)
{
    return pthread_attr_setstacksize(attributes, stack_room_for(size));
}

void overflow_make_room(void)
{
    static const struct import IMPORT = {"pthread_attr_setstacksize", set_larger_stack, NULL};
    struct library jvm;

    agent.rewriting.checks_overflow = true;
    if (library_find(hotspot_symbol("JVM_StartThread"), &jvm))
        library_redirect(&jvm, &(struct import_table){&IMPORT, 1});
}

void overflow_follow(struct follower *own_follower)
{
    follower = own_follower;
}

static void throw_overflow(struct jvm_thread *thread)
{
    JNIEnv *env = thread->env;

    thread_mute(thread);
    (*env)->ThrowNew(env, jni_class(env, "java/lang/StackOverflowError"), NULL);
    thread_unmute(thread);
}

static void complete(struct jvm_thread *thread, const struct site *recorded)
{
    int64_t unused;

    calls_to_skip = 0;
    edits_note_imposed("a stack overflow");
    follower_offer(follower, thread->state, (struct point){SITE_OVERFLOW, recorded}, &unused);
}

static int64_t own_depth(JNIEnv *env)
{
    static char counted, uncounted;
    static struct table methods;
    jint count = 0;
    int64_t depth = 0;

    (*agent.jvmti)->GetFrameCount(agent.jvmti, NULL, &count);
    jvmtiFrameInfo *frames = memory_new(count, sizeof *frames);
    (*agent.jvmti)->GetStackTrace(agent.jvmti, NULL, 0, count, frames, &count);
    for (jint i = 0; i < count; i++) {
        uint64_t key = (uintptr_t)frames[i].method;

        if (!table_get(&methods, key))
            table_put(&methods, key, overflow_counts_method(env, frames[i].method) ? &counted : &uncounted);
        depth += table_get(&methods, key) == &counted;
    }
    free(frames);
    return depth;
}

/* At an event */

static bool is_exit_beside(const struct site *enter, site_id id)
{
    const struct site *site =
        id < site_table_size(agent.rewriting.sites) ? site_table_get(agent.rewriting.sites, id) : enter;

    return site->kind == SITE_MONITOR_EXIT && site->method_name == enter->method_name;
}

/* All of a method's exits have the same hash. */
static struct point exit_for(struct point enter)
{
    for (site_id distance = 1; distance < site_table_size(agent.rewriting.sites); distance++) {
        site_id id =
            is_exit_beside(enter.site, enter.id + distance) ? enter.id + distance : enter.id - distance;

        if (is_exit_beside(enter.site, id))
            return (struct point){id, site_table_get(agent.rewriting.sites, id)};
    }
    return enter;
}

/* Returns false if the schedule has no overflow in place of this event, or the stack is nowhere near it. */
static bool takes_place_of(struct jvm_thread *thread, struct point event, int64_t *value)
{
    const struct site *recorded = follower_next_overflow(follower, thread->state, &event, value);

    if (!recorded || own_depth(thread->env) < *value / OVERFLOW_PLACES / 2)
        return false;
    complete(thread, recorded);
    return true;
}

bool overflow_strikes_event(struct jvm_thread *thread, struct point event)
{
    enum site_kind kind = event.site->kind;
    int64_t value;

    /* No Java code could catch it at these. */
    if (!follower || kind == SITE_THREAD_END || kind == SITE_IO || kind == SITE_CHORE ||
        !takes_place_of(thread, event, &value))
        return false;
    /* The recorded thread entered the monitor with no event, did nothing in it, and then tried to leave. */
    if (value % OVERFLOW_PLACES == OVERFLOW_IN_MONITOR && kind == SITE_MONITOR_ENTER &&
        !takes_place_of(thread, exit_for(event), &value))
        follower_event(follower, thread->state, exit_for(event));
    throw_overflow(thread);
    return true;
}

/* At a call */

/* An edit moves lines. */
static bool is_same_call(const struct site *site, const struct site *recorded)
{
    return (site->line == recorded->line || edits_exist()) && name_equals(site->member, recorded->member) &&
           name_equals(site->method_name, recorded->method_name) &&
           name_equals(site->class_name, recorded->class_name);
}

void overflow_check_call(struct jvm_thread *thread, struct point call)
{
    int64_t value;
    const struct site *recorded = follower_next_overflow(follower, thread->state, NULL, &value);

    if (!recorded || value % OVERFLOW_PLACES != OVERFLOW_AT_CALL || calls_to_skip-- > 0 ||
        !is_same_call(call.site, recorded))
        return;

    int64_t missing = value / OVERFLOW_PLACES - own_depth(thread->env);
    calls_to_skip = missing - UNCALLED_FRAMES;
    if (missing == 0) {
        complete(thread, recorded);
        throw_overflow(thread);
    }
}
