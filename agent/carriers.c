#include "agent/carriers.h"

#include "agent/embedded_class.h"
#include "agent/jni_util.h"
#include "agent/virtual_threads.h"
#include "common/memory.h"

#include <semaphore.h>

enum {
    /* Linux gives a process about 30,000 threads by default, and often no more to the whole machine. */
    CARRIER_LIMIT = 10000,
    IDLE_MILLIS = 1000,
};

EMBED_CLASS(SyncPointCarriers);

static struct follower *follower;
/* By thread index: global references to what mounts each virtual thread that has not ended. */
static jobject *continuations;

static jclass scheduler_class;
static jmethodID new_scheduler;

/* One token makes one summons at a time. */
static sem_t summons;
static uint32_t summoned;

/* The kernel's probes know a thread by its task, so while they watch, each has one of its own throughout. */
static bool keeps_carriers(void)
{
    return agent.options.marks;
}

void carriers_start(struct follower *followed, size_t thread_count)
{
    follower = followed;
    continuations = memory_new(thread_count, sizeof(jobject));
    sem_init(&summons, 0, 0);
}

void carriers_summon(struct thread_state *state)
{
    summoned = state->index;
    sem_post(&summons);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

static jobject JNICALL await_summons(JNIEnv *env, jclass class)
{
    while (sem_wait(&summons) != 0)
        ;
    return (*env)->NewLocalRef(env, continuations[summoned]);
}

/* Others submit a thread too, such as when a monitor that it waits for is free. It then keeps its turn. */
static jboolean JNICALL detain(JNIEnv *env, jclass class, jint index)
{
    struct thread_state *state = follower_thread(follower, index);
    struct jvm_thread *thread = state->jvm;

    if (follower_is_away(state))
        return true;
    if (!thread || !thread->is_yielding)
        return false;
    thread->is_yielding = false;
    return follower_step_aside(follower, state);
}

static void JNICALL refuse(JNIEnv *env, jclass class, jboolean is_at_limit)
{
    if (is_at_limit)
        agent_fail("a replay can have at most %d virtual threads pinned or in Object.wait at once, and this "
                   "schedule has more",
                   CARRIER_LIMIT);
    agent_fail("cannot make a thread to carry one of the replay's virtual threads; memory or the limit on "
               "processes has run out");
}

static const JNINativeMethod NATIVES[] = {
    {"awaitSummons", "()Ljava/lang/Runnable;", await_summons},
    {"detain", "(I)Z", detain},
    {"refuse", "(Z)V", refuse},
};

static void start_scheduling(JNIEnv *env)
{
    jclass class = DEFINE_EMBEDDED(env, SyncPointCarriers, NATIVES, COUNT_OF(NATIVES));

    scheduler_class = (*env)->NewGlobalRef(env, class);
    new_scheduler = jni_method(env, class, "<init>", "(ILjava/lang/Runnable;)V");
    (*env)->CallStaticVoidMethod(env, class, jni_static_method(env, class, "start", "(II)V"), CARRIER_LIMIT,
                                 keeps_carriers() ? 0 : IDLE_MILLIS);
}

void carriers_take(struct jvm_thread *parent, jthread child, struct thread_state *state)
{
    JNIEnv *env = parent->env;
    jobject continuation = virtual_thread_continuation(env, child);
    jobject scheduler = NULL;

    thread_mute(parent);
    if (!scheduler_class)
        start_scheduling(env);
    if (!(*env)->ExceptionCheck(env))
        scheduler = (*env)->NewObject(env, scheduler_class, new_scheduler, (jint)state->index, continuation);
    thread_unmute(parent);
    if (!scheduler)
        refuse(env, NULL, false);
    virtual_thread_set_scheduler(env, child, scheduler);
    continuations[state->index] = (*env)->NewGlobalRef(env, continuation);
    if (!keeps_carriers())
        follower_keep_away(state);
}

void carriers_begin(struct jvm_thread *thread)
{
    JNIEnv *env = thread->env;

    if (!keeps_carriers())
        return;
    thread_mute(thread);
    jclass class = jni_class(env, "jdk/internal/vm/Continuation");
    (*env)->CallStaticVoidMethod(env, class, jni_static_method(env, class, "pin", "()V"));
    thread_unmute(thread);
}

void carriers_end(struct jvm_thread *thread)
{
    (*thread->env)->DeleteGlobalRef(thread->env, continuations[thread->state->index]);
}

void carriers_mounted(struct jvm_thread *thread)
{
    follower_resume(follower, thread->state);
}
