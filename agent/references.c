#include "agent/references.h"

#include "agent/bridge.h"
#include "agent/embedded_class.h"
#include "agent/jni_util.h"
#include "agent/mode.h"
#include "agent/sites.h"
#include "agent/stand_ins.h"
#include "agent/virtual_threads.h"
#include "common/memory.h"
#include "schedules/manifest.h"

EMBED_CLASS(SyncPointReferences);

enum {
    /* A thread's references are numbered below its index, and above the count of reads. */
    MAKER_SHIFT = 36,
    /* The thread was in muted methods when it came under control, and will leave them some day. */
    MUTED_BETWEEN_CHORES = MUTED_FOR_GOOD / 2,
};

static jclass hooks;

/* While recording, on a thread that is doing a chore. */
static __thread jlong chore;
static __thread uint32_t outer_mutes;

/* Every native takes the JNIEnv and its class, whether it needs them or not. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static jlong JNICALL first_name(JNIEnv *env, jclass class, jlong state)
{
    return (jlong)((struct thread_state *)jni_pointer(state))->index << MAKER_SHIFT;
}

static jlong JNICALL expect(JNIEnv *env, jclass class, jobject reference, jlong name)
{
    return stand_ins_expect(env, reference, name);
}

static jobject JNICALL take(JNIEnv *env, jclass class, jlong name)
{
    return stand_ins_take(env, name);
}

static struct jvm_thread *adopt_for_chores(JNIEnv *env)
{
    jthread object;

    if ((*agent.jvmti)->GetCurrentThread(agent.jvmti, &object) != JVMTI_ERROR_NONE ||
        thread_state_of(env, object) || virtual_thread_is(env, object))
        return NULL;
    thread_adopt(env, THREAD_NONE);

    struct jvm_thread *thread = thread_current();
    if (thread) {
        thread->is_between_chores = true;
        thread->state->muted += MUTED_BETWEEN_CHORES;
    }
    return thread;
}

static void JNICALL begin_chore(JNIEnv *env, jclass class, jlong tag)
{
    struct jvm_thread *thread = thread_current() ? thread_current() : adopt_for_chores(env);

    if (!thread || !thread->is_between_chores)
        return;
    chore = tag;
    outer_mutes = thread->state->muted % MUTED_FOR_GOOD;
    thread->state->muted -= outer_mutes;
    thread->is_between_chores = false;
    agent.mode->value(thread, site_point(SITE_CHORE), NULL, tag);
}

static void JNICALL end_chore(JNIEnv *env, jclass class, jlong tag)
{
    struct jvm_thread *thread = thread_current();

    if (!thread || chore != tag)
        return;
    chore = 0;
    thread->state->muted += outer_mutes;
    thread->is_between_chores = true;
}

static const JNINativeMethod NATIVES[] = {
    {"firstName", "(J)J", first_name},       {"expect", "(Ljava/lang/Object;J)J", expect},
    {"take", "(J)Ljava/lang/Object;", take}, {"beginChore", "(J)V", begin_chore},
    {"endChore", "(J)V", end_chore},
};

void references_define(JNIEnv *env)
{
    hooks = (*env)->NewGlobalRef(env, DEFINE_EMBEDDED(env, SyncPointReferences, NATIVES, COUNT_OF(NATIVES)));
}

void references_start(JNIEnv *env)
{
    if (serial_flags.is_explored)
        return;
    (*env)->CallStaticVoidMethod(env, hooks, jni_static_method(env, hooks, "follow", "(Z)V"),
                                 agent.rewriting.serial);
    if (!(*env)->ExceptionCheck(env) && agent.rewriting.serial)
        stand_ins_start(env, hooks);
}
