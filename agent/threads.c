#include "agent/threads.h"

#include "agent/hotspot.h"
#include "agent/jdk.h"
#include "agent/jni_util.h"
#include "agent/mode.h"
#include "agent/virtual_threads.h"
#include "common/memory.h"
#include "common/random.h"
#include "common/tasks.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct thread_state thread_ended = {.muted = MUTED_FOR_GOOD};

static __thread struct jvm_thread *current;
/* What `current` is on a carrier while it has nothing mounted. */
static __thread struct jvm_thread *carrier_itself;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct jvm_thread *list;

static struct {
    jfieldID state;
    jfieldID id;
    jfieldID name;
    jfieldID interrupted;
    jfieldID park_blocker;
    jfieldID random_seed;
    jfieldID random_probe;
    jfieldID random_secondary;
} fields;

/* In place of fields.interrupted, where the JVM hides the flag. */
static jboolean (*jvm_is_interrupted)(JNIEnv *env, jthread object, jboolean clears);
static void (*jvm_interrupt)(JNIEnv *env, jthread object);

struct jvm_thread *thread_current(void)
{
    return current;
}

struct jvm_thread *thread_active(void)
{
    struct jvm_thread *thread = current;

    return thread && !thread->state->muted ? thread : NULL;
}

void thread_mute(struct jvm_thread *thread)
{
    if (thread)
        thread->state->muted++;
}

void thread_unmute(struct jvm_thread *thread)
{
    if (thread)
        thread->state->muted--;
}

void threads_start(JNIEnv *env)
{
    jclass class = jni_class(env, "java/lang/Thread");

    fields.id = jni_field(env, class, "tid", "J");
    fields.park_blocker = jni_field(env, class, "parkBlocker", "Ljava/lang/Object;");
    fields.name = jni_field(env, class, "name", "Ljava/lang/String;");
    if (jdk_traits()->hides_interrupt_flag) {
        jvm_is_interrupted = hotspot_symbol("JVM_IsInterrupted");
        jvm_interrupt = hotspot_symbol("JVM_Interrupt");
    } else {
        fields.interrupted = jni_field(env, class, "interrupted", "Z");
    }
    fields.random_seed = jni_field(env, class, "threadLocalRandomSeed", "J");
    fields.random_probe = jni_field(env, class, "threadLocalRandomProbe", "I");
    fields.random_secondary = jni_field(env, class, "threadLocalRandomSecondarySeed", "I");
    fields.state = jni_field(env, class, "reweaveState", "J");
}

static void set_random(JNIEnv *env, jthread object, struct thread_random random)
{
    (*env)->SetLongField(env, object, fields.random_seed, random.seed);
    (*env)->SetIntField(env, object, fields.random_probe, random.probe);
    (*env)->SetIntField(env, object, fields.random_secondary, random.secondary);
}

struct thread_random thread_get_random(const struct jvm_thread *thread)
{
    JNIEnv *env = thread->env;

    return (struct thread_random){(*env)->GetLongField(env, thread->object, fields.random_seed),
                                  (*env)->GetIntField(env, thread->object, fields.random_probe),
                                  (*env)->GetIntField(env, thread->object, fields.random_secondary)};
}

void thread_set_random(struct jvm_thread *thread, struct thread_random random)
{
    set_random(thread->env, thread->object, random);
}

/* The JDK draws these from counters that muted code uses too. Zero would mean "not drawn yet". */
static void seed_thread_local_random(JNIEnv *env, jthread object, uint32_t index)
{
    uint64_t seed = random_mix(~agent.seed, index);

    set_random(env, object,
               (struct thread_random){(jlong)seed, (jint)(random_mix(seed, 1) % INT32_MAX + 1),
                                      (jint)(random_mix(seed, 2) % INT32_MAX + 1)});
}

static void bind(JNIEnv *env, jthread object, struct thread_state *state)
{
    if (!state)
        return;
    seed_thread_local_random(env, object, state->index);
    (*env)->SetLongField(env, object, fields.state, (jlong)(uintptr_t)state);
}

void thread_adopt(JNIEnv *env, uint32_t index)
{
    jthread object;

    if (current || (*agent.jvmti)->GetCurrentThread(agent.jvmti, &object) != JVMTI_ERROR_NONE)
        return;
    bind(env, object, agent.mode->adopt(index));
    thread_begin(env, object);
}

void thread_spawn(struct jvm_thread *parent, jthread child)
{
    struct thread_state *state = agent.mode->spawn(parent, child);

    if (state)
        state->muted |= MUTED_UNTIL_BEGUN;
    bind(parent->env, child, state);
}

struct thread_state *thread_state_of(JNIEnv *env, jthread object)
{
    return fields.state ? jni_pointer((*env)->GetLongField(env, object, fields.state)) : NULL;
}

void thread_abandon(JNIEnv *env, jthread child)
{
    jthrowable failure = jni_suspend_exception(env);
    struct thread_state *state = thread_state_of(env, child);

    if (state && agent.mode->cancel)
        agent.mode->cancel(state);
    (*env)->SetLongField(env, child, fields.state, 0);
    jni_resume_exception(env, failure);
}

struct stack_bounds {
    void *low;
    size_t size;
};

static struct stack_bounds own_stack(void)
{
    static __thread struct stack_bounds bounds;
    pthread_attr_t attributes;

    if (!bounds.size && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bounds.low, &bounds.size);
        pthread_attr_destroy(&attributes);
    }
    return bounds;
}

/* The thread runs on this operating-system thread from now on. */
static void settle(JNIEnv *env, struct jvm_thread *thread)
{
    thread->env = env;
    thread->kernel_id = task_own_id();
    if (!agent.rewriting.serial) {
        struct stack_bounds stack = own_stack();
        thread->state->stack_low = (uintptr_t)stack.low;
        thread->state->stack_high = (uintptr_t)stack.low + stack.size;
    }
}

static void begin(JNIEnv *env, jthread object, bool is_virtual)
{
    struct thread_state *state = thread_state_of(env, object);

    if (!state || state == &thread_ended || current)
        return;

    struct jvm_thread *thread = memory_new(1, sizeof *thread);
    thread->state = state;
    thread->object = (*env)->NewGlobalRef(env, object);
    thread->is_virtual = is_virtual;
    settle(env, thread);
    state->jvm = thread;
    state->muted &= ~(uint32_t)MUTED_UNTIL_BEGUN;

    pthread_mutex_lock(&list_lock);
    thread->next = list;
    if (list)
        list->previous = thread;
    list = thread;
    pthread_mutex_unlock(&list_lock);

    current = thread;
    agent.mode->begin(thread);
}

void thread_begin(JNIEnv *env, jthread object)
{
    begin(env, object, false);
}

void thread_begin_virtual(JNIEnv *env, jthread object)
{
    begin(env, object, true);
}

void thread_mount(JNIEnv *env, struct jvm_thread *thread)
{
    carrier_itself = current;
    current = thread;
    if (thread)
        settle(env, thread);
}

void thread_unmount(void)
{
    current = carrier_itself;
}

void thread_lend_to_carrier(struct jvm_thread *thread, jthread carrier)
{
    bind(thread->env, carrier, thread->state);
}

void thread_reclaim_carrier(JNIEnv *env, jthread carrier)
{
    (*env)->SetLongField(env, carrier, fields.state,
                         (jlong)(uintptr_t)(carrier_itself ? carrier_itself->state : NULL));
}

void thread_end(void)
{
    struct jvm_thread *thread = current;

    if (!thread)
        return;
    agent.mode->end(thread);
    thread_release(thread);
}

void thread_mark_ended(struct jvm_thread *thread)
{
    (*thread->env)->SetLongField(thread->env, thread->object, fields.state, (jlong)(uintptr_t)&thread_ended);
}

void thread_release(struct jvm_thread *thread)
{
    JNIEnv *env = thread->env;

    current = NULL;
    thread_mark_ended(thread);

    pthread_mutex_lock(&list_lock);
    *(thread->previous ? &thread->previous->next : &list) = thread->next;
    if (thread->next)
        thread->next->previous = thread->previous;
    pthread_mutex_unlock(&list_lock);

    (*env)->DeleteGlobalRef(env, thread->object);
    free(thread->initialisers);
    free(thread);
}

bool thread_is_interrupted(JNIEnv *env, jthread object)
{
    return fields.interrupted ? (*env)->GetBooleanField(env, object, fields.interrupted)
                              : jvm_is_interrupted(env, object, false);
}

void thread_set_interrupted(struct jvm_thread *thread, bool interrupted)
{
    if (!fields.interrupted) {
        if (interrupted)
            jvm_interrupt(thread->env, thread->object);
        else
            jvm_is_interrupted(thread->env, thread->object, true);
        return;
    }
    JNIEnv *env = thread->env;
    jthread carrier = thread->is_virtual ? virtual_thread_carrier(env, thread->object) : NULL;

    (*env)->SetBooleanField(env, thread->object, fields.interrupted, interrupted);
    if (carrier)
        (*env)->SetBooleanField(env, carrier, fields.interrupted, interrupted);
}

jobject thread_park_blocker(JNIEnv *env, jthread object)
{
    return (*env)->GetObjectField(env, object, fields.park_blocker);
}

jlong thread_id(JNIEnv *env, jthread object)
{
    return (*env)->GetLongField(env, object, fields.id);
}

char *thread_name(JNIEnv *env, jthread object)
{
    jstring name = (*env)->GetObjectField(env, object, fields.name);
    char *text = jni_string(env, name);

    (*env)->DeleteLocalRef(env, name);
    return text;
}

jobjectArray thread_trace_of(struct jvm_thread *thread, jthrowable exception)
{
    JNIEnv *env = thread->env;
    jmethodID get_trace = jni_method(env, jni_class(env, "java/lang/Throwable"), "getOurStackTrace",
                                     "()[Ljava/lang/StackTraceElement;");

    thread_mute(thread);
    jobjectArray trace = (*env)->CallObjectMethod(env, exception, get_trace);
    thread_unmute(thread);
    return jni_clear_exception(env) ? NULL : trace;
}

bool thread_name_is_among(const char *name, const char *const *prefixes)
{
    while (*prefixes && strncmp(name, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes != NULL;
}

void threads_visit(void (*visit)(struct jvm_thread *thread, void *context), void *context)
{
    pthread_mutex_lock(&list_lock);
    struct jvm_thread *oldest = list;
    while (oldest && oldest->next)
        oldest = oldest->next;
    for (struct jvm_thread *thread = oldest; thread; thread = thread->previous)
        if (!thread->is_between_chores)
            visit(thread, context);
    pthread_mutex_unlock(&list_lock);
}

JNIEnv *thread_attach(void)
{
    JavaVMAttachArgs arguments = {.version = JNI_VERSION_1_8, .name = "reweave watchdog"};
    JNIEnv *env;

    if ((*agent.vm)->AttachCurrentThreadAsDaemon(agent.vm, (void **)&env, &arguments) != JNI_OK)
        return NULL;
    return env;
}
