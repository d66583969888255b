#include "agent/virtual_threads.h"

#include "agent/embedded_class.h"
#include "agent/jni_util.h"
#include "agent/mode.h"
#include "agent/sites.h"
#include "common/memory.h"
#include "replayer/follower.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

EMBED_CLASS(SyncPointVirtual);

static struct {
    /* Set last, once the first virtual thread is started. */
    _Atomic jclass class;
    jfieldID scheduler;
    jfieldID continuation;
    jfieldID carrier;
    jfieldID permit;
} jdk;

static void find_members(JNIEnv *env, jclass class)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    if (!jdk.class) {
        jdk.scheduler = jni_field(env, class, "scheduler", "Ljava/util/concurrent/Executor;");
        jdk.continuation = jni_field(env, class, "runContinuation", "Ljava/lang/Runnable;");
        jdk.carrier = jni_field(env, class, "carrierThread", "Ljava/lang/Thread;");
        jdk.permit = jni_field(env, class, "parkPermit", "Z");
        jdk.class = (*env)->NewGlobalRef(env, class);
    }
    pthread_mutex_unlock(&lock);
}

/* Looking the class up by name would initialise it, and start the JDK's scheduler in every program. */
bool virtual_thread_is(JNIEnv *env, jthread object)
{
    if (jdk.class)
        return (*env)->IsInstanceOf(env, object, jdk.class);

    jclass class = (*env)->GetObjectClass(env, object);
    char *name = jni_class_name(class);
    bool is_virtual = strcmp(name, "java/lang/VirtualThread") == 0;
    if (is_virtual)
        find_members(env, class);
    free(name);
    return is_virtual;
}

jobject virtual_thread_continuation(JNIEnv *env, jthread object)
{
    return (*env)->GetObjectField(env, object, jdk.continuation);
}

void virtual_thread_set_scheduler(JNIEnv *env, jthread object, jobject scheduler)
{
    (*env)->SetObjectField(env, object, jdk.scheduler, scheduler);
}

jthread virtual_thread_carrier(JNIEnv *env, jthread object)
{
    return (*env)->GetObjectField(env, object, jdk.carrier);
}

/* NULL unless the thread has begun under control, and has not ended. */
static struct jvm_thread *controlled(JNIEnv *env, jthread object)
{
    struct thread_state *state = thread_state_of(env, object);

    return state ? state->jvm : NULL;
}

/* Every native takes what its kind of hook does, whether it needs that or not. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* A thread's life */

static void JNICALL starting(JNIEnv *env, jclass hooks, jthread child, jobject container, jint site)
{
    if (thread_active() && virtual_thread_is(env, child))
        thread_spawn(thread_active(), child);
}

/* Until begin(), a thread may not wait for its turn: JVMTI waits for every mounting to be complete. */
static void JNICALL mounted(JNIEnv *env, jclass hooks, jthread object, jint site)
{
    struct jvm_thread *thread = controlled(env, object);

    thread_mount(env, thread);
    if (thread && agent.mode->mounted)
        agent.mode->mounted(thread);
}

static void JNICALL begin(JNIEnv *env, jclass hooks, jthread object)
{
    thread_begin_virtual(env, object);
}

static void JNICALL unmounting(JNIEnv *env, jclass hooks, jthread object, jobject unused, jint site)
{
    if (thread_current() && agent.mode->unmounting)
        agent.mode->unmounting(thread_current());
    thread_unmount();
}

static void JNICALL begin_end(JNIEnv *env, jclass hooks, jthread object, jthread carrier)
{
    struct jvm_thread *thread = controlled(env, object);

    if (!thread)
        return;
    thread_mount(env, thread);
    thread_lend_to_carrier(thread, carrier);
    /* The write of its last state, after which others may see that it has ended. */
    if (thread_active())
        agent.mode->event(thread, site_point(SITE_WRITE), (struct subject){.object = object});
}

static void JNICALL end(JNIEnv *env, jclass hooks, jthread object, jthread carrier)
{
    if (!controlled(env, object))
        return;
    thread_end();
    thread_reclaim_carrier(env, carrier);
    thread_unmount();
}

/* Blocking */

static jboolean JNICALL begin_park(JNIEnv *env, jclass hooks)
{
    return thread_current() && agent.mode->begin_park(thread_current());
}

static void JNICALL give_permit(JNIEnv *env, jclass hooks)
{
    (*env)->SetBooleanField(env, thread_current()->object, jdk.permit, JNI_TRUE);
}

static void JNICALL parked(JNIEnv *env, jclass hooks, jthread object, jint site)
{
    if (thread_current())
        agent.mode->wake(thread_current(), false);
}

static void end_wait(bool was_interrupted)
{
    struct jvm_thread *thread = thread_current();

    if (!thread || !thread->is_in_wait)
        return;
    thread->is_in_wait = false;
    thread_unmute(thread);
    agent.mode->wake(thread, was_interrupted);
}

static void JNICALL waited(JNIEnv *env, jclass hooks, jint site)
{
    end_wait(false);
}

/* Object.wait catches an InterruptedException, and at once clears the flag. */
static void JNICALL interrupted_wait(JNIEnv *env, jclass hooks, jthread object, jobject unused, jint site)
{
    end_wait(true);
}

static void JNICALL polling(JNIEnv *env, jclass hooks, jint file)
{
    struct jvm_thread *thread = thread_current();

    if (thread) {
        thread->is_polling = true;
        thread->polled_file = file;
    }
}

static void JNICALL polled(JNIEnv *env, jclass hooks, jobject unused, jint site)
{
    if (thread_current())
        thread_current()->is_polling = false;
}

static jboolean JNICALL may_step_aside(JNIEnv *env, jclass hooks)
{
    return thread_current()->is_virtual && follower_may_act(thread_current()->state);
}

static void JNICALL yielding(JNIEnv *env, jclass hooks, jthread object, jobject unused, jint site)
{
    if (thread_current())
        thread_current()->is_yielding = true;
}

static void JNICALL yielded(JNIEnv *env, jclass hooks, jthread object, jint site)
{
    if (thread_current())
        thread_current()->is_yielding = false;
    if (thread_active())
        agent.mode->event(thread_active(), site_point(SITE_YIELD), (struct subject){0});
}

#define OBJECT "Ljava/lang/Object;"
#define ON_ENTRY "(" OBJECT OBJECT "I)V"
#define ON_RETURN "(" OBJECT "I)V"

static const JNINativeMethod NATIVES[] = {
    {"starting", ON_ENTRY, starting},
    {"mounted", ON_RETURN, mounted},
    {"begin", "(" OBJECT ")V", begin},
    {"unmounting", ON_ENTRY, unmounting},
    {"beginEnd", "(" OBJECT OBJECT ")V", begin_end},
    {"end", "(" OBJECT OBJECT ")V", end},
    {"beginPark", "()Z", begin_park},
    {"givePermit", "()V", give_permit},
    {"parked", ON_RETURN, parked},
    {"waited", "(I)V", waited},
    {"interruptedWait", ON_ENTRY, interrupted_wait},
    {"polling", "(I)V", polling},
    {"polled", ON_RETURN, polled},
    {"mayStepAside", "()Z", may_step_aside},
    {"yielding", ON_ENTRY, yielding},
    {"yielded", ON_RETURN, yielded},
};

void virtual_threads_define(JNIEnv *env)
{
    DEFINE_EMBEDDED(env, SyncPointVirtual, NATIVES, COUNT_OF(NATIVES));
}
