#include "agent/natives.h"

#include "agent/bridge.h"
#include "agent/class_hook.h"
#include "agent/collector.h"
#include "agent/environment.h"
#include "agent/hotspot.h"
#include "agent/io_hooks.h"
#include "agent/jni_util.h"
#include "agent/mode.h"
#include "agent/reflection.h"
#include "agent/sites.h"
#include "agent/tracing.h"
#include "common/clock.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

/* The JVM's own implementations. */
static struct {
    void (*register_system)(JNIEnv *, jclass);
    void (*start)(JNIEnv *, jobject);
    void (*interrupt)(JNIEnv *, jobject);
    void (*stop)(JNIEnv *, jobject, jobject);
    void (*collect)(JNIEnv *, jobject);
    void (*yield)(JNIEnv *, jclass);
    void (*sleep)(JNIEnv *, jclass, jlong);
    void (*wait)(JNIEnv *, jobject, jlong);
    void (*notify)(JNIEnv *, jobject);
    void (*notify_all)(JNIEnv *, jobject);
    void (*park)(JNIEnv *, jobject, jboolean, jlong);
    void (*unpark)(JNIEnv *, jobject, jobject);
    jobjectArray (*declared_methods)(JNIEnv *, jclass, jboolean);
    jclass (*define_class)(JNIEnv *, jclass, jobject, jclass, jstring, jbyteArray, jint, jint, jobject,
                           jboolean, jint, jobject);
    jclass (*define_anonymous)(JNIEnv *, jobject, jclass, jbyteArray, jobjectArray);
    jint (*start_process)(JNIEnv *, jobject, jint, jbyteArray, jbyteArray, jbyteArray, jint, jbyteArray, jint,
                          jbyteArray, jintArray, jboolean);
    jobjectArray (*environment)(JNIEnv *, jclass);
} real;

/* Returns false if the mode has thrown. */
static bool event(JNIEnv *env, enum site_kind kind, jobject subject)
{
    struct jvm_thread *thread = thread_active();

    if (thread)
        agent.mode->event(thread, site_point(kind), (struct subject){.object = subject});
    return !thread || !(*env)->ExceptionCheck(env);
}

static void woke(JNIEnv *env, enum site_kind kind, jobject target)
{
    if (agent.mode->woke && target && !(*env)->ExceptionCheck(env))
        agent.mode->woke(env, kind, target);
}

/* Registering natives from within a boot class's initialiser is the one way that prints no warning. */
static void register_system(JNIEnv *env, jclass system)
{
    real.register_system(env, system);
    bridge_define(env);
    tracing_define(env);
}

static void start(JNIEnv *env, jobject child)
{
    struct jvm_thread *parent = thread_active();

    if (parent)
        thread_spawn(parent, child);
    if (parent && (*env)->ExceptionCheck(env))
        return;
    thread_mute(parent);
    real.start(env, child);
    thread_unmute(parent);
    if (parent && (*env)->ExceptionCheck(env))
        thread_abandon(env, child);
}

static void yield(JNIEnv *env, jclass class)
{
    struct jvm_thread *thread = thread_active();

    if (!thread || !agent.rewriting.serial)
        real.yield(env, class);
    event(env, SITE_YIELD, NULL);
}

void blocking_throw(struct jvm_thread *thread, const struct blocking *blocking)
{
    thread_set_interrupted(thread, true);
    thread_mute(thread);
    blocking->call(thread->env, blocking);
    thread_unmute(thread);
}

static void block(JNIEnv *env, const struct blocking *blocking, bool is_for_mode)
{
    struct jvm_thread *thread = thread_current();

    if (thread && is_for_mode)
        agent.mode->block(thread, blocking);
    else
        blocking->call(env, blocking);
}

static int64_t millis_to_nanos(int64_t millis)
{
    return millis > INT64_MAX / NANOS_PER_MILLI ? INT64_MAX : millis * NANOS_PER_MILLI;
}

static void call_sleep(JNIEnv *env, const struct blocking *blocking)
{
    real.sleep(env, blocking->receiver, blocking->time);
}

static void sleep_for(JNIEnv *env, jclass class, jlong time, int64_t nanos)
{
    block(env,
          &(struct blocking){SITE_SLEEP, .nanos = nanos, .call = call_sleep, .receiver = class, .time = time},
          time >= 0);
}

static void sleep_millis(JNIEnv *env, jclass class, jlong millis)
{
    sleep_for(env, class, millis, millis < 0 ? 0 : millis_to_nanos(millis));
}

static void sleep_nanos(JNIEnv *env, jclass class, jlong nanos)
{
    sleep_for(env, class, nanos, nanos);
}

static void call_wait(JNIEnv *env, const struct blocking *blocking)
{
    real.wait(env, blocking->subject, blocking->time);
}

/* Muted code may start a thread and join it, as System.runFinalization does. No schedule knows that thread.
 */
static bool joins_outsider(JNIEnv *env, jobject monitor)
{
    return agent.rewriting.serial && thread_current()->state->muted &&
           (*env)->IsInstanceOf(env, monitor, jni_class(env, "java/lang/Thread")) &&
           !thread_state_of(env, monitor);
}

static void wait_on(JNIEnv *env, jobject monitor, jlong millis)
{
    struct blocking blocking = {SITE_WAIT, monitor, millis > 0 ? millis_to_nanos(millis) : -1, call_wait,
                                .time = millis};

    block(env, &blocking,
          millis >= 0 && thread_current() && hotspot_holds_lock(env, monitor) &&
              !joins_outsider(env, monitor));
}

/* The real call follows in every mode: it checks the owner, and an uncontrolled thread may be waiting. */
static void notify(JNIEnv *env, jobject monitor)
{
    if (event(env, SITE_NOTIFY, monitor))
        real.notify(env, monitor);
    woke(env, SITE_NOTIFY, monitor);
}

static void notify_all(JNIEnv *env, jobject monitor)
{
    if (event(env, SITE_NOTIFY_ALL, monitor))
        real.notify_all(env, monitor);
    woke(env, SITE_NOTIFY_ALL, monitor);
}

static void call_park(JNIEnv *env, const struct blocking *blocking)
{
    real.park(env, blocking->receiver, blocking->absolute, blocking->time);
}

static void park(JNIEnv *env, jobject unsafe, jboolean absolute, jlong time)
{
    int64_t nanos = absolute ? millis_to_nanos(time < 0 ? 0 : time) : time == 0 ? -1 : time < 0 ? 0 : time;

    block(env, &(struct blocking){SITE_PARK, NULL, nanos, call_park, unsafe, time, absolute}, true);
}

static void unpark(JNIEnv *env, jobject unsafe, jobject target)
{
    if (event(env, SITE_UNPARK, target))
        real.unpark(env, unsafe, target);
    woke(env, SITE_UNPARK, target);
}

/* The event was at the entry of Thread.interrupt, before the flag was set. */
static void interrupt(JNIEnv *env, jobject target)
{
    real.interrupt(env, target);
    woke(env, SITE_INTERRUPT, target);
}

/* Up to JDK 19. The JVM interrupts the target, which throws once it returns from its next call of the agent.
 */
static void stop(JNIEnv *env, jobject target, jobject exception)
{
    if (event(env, SITE_INTERRUPT, target))
        real.stop(env, target, exception);
    woke(env, SITE_INTERRUPT, target);
}

static void collect(JNIEnv *env, jobject runtime)
{
    real.collect(env, runtime);
    if (!thread_current() || !agent.rewriting.serial)
        return;
    collector_await_references(env);
    if (agent.mode->collected)
        agent.mode->collected();
}

static jobjectArray declared_methods(JNIEnv *env, jclass class, jboolean public_only)
{
    jobjectArray methods = real.declared_methods(env, class, public_only);

    return (*env)->ExceptionCheck(env) ? methods : reflection_repair(env, class, methods);
}

/* JVMTI does not show hidden classes, yet a method reference such as System::nanoTime lives in one. */
static jclass define_class(JNIEnv *env, jclass class, jobject loader, jclass lookup, jstring name,
                           jbyteArray bytes, jint offset, jint size, jobject domain, jboolean initialise,
                           jint flags, jobject data)
{
    enum {
        HIDDEN_CLASS = 2
    };
    jbyteArray rewritten =
        flags & HIDDEN_CLASS ? class_hook_hidden(env, loader, name, bytes, offset, size) : NULL;

    if ((*env)->ExceptionCheck(env))
        return NULL;
    if (rewritten) {
        bytes = rewritten;
        offset = 0;
        size = (*env)->GetArrayLength(env, rewritten);
    }
    return real.define_class(env, class, loader, lookup, name, bytes, offset, size, domain, initialise, flags,
                             data);
}

/* JDK 11's form of the same. A class with patches is one of the method handles' own. */
static jclass define_anonymous(JNIEnv *env, jobject unsafe, jclass host, jbyteArray bytes,
                               jobjectArray patches)
{
    jbyteArray rewritten = host && bytes && !patches ? class_hook_anonymous(env, host, bytes) : NULL;

    if ((*env)->ExceptionCheck(env))
        return NULL;
    return real.define_anonymous(env, unsafe, host, rewritten ? rewritten : bytes, patches);
}

/*
 * Until it has run its program, a child holds a copy of every open file, and so keeps other children from
 * seeing the end of their input. No turn may end in that state, so the whole start is one event.
 */
static jint start_process(JNIEnv *env, jobject process, jint mode, jbyteArray helper, jbyteArray program,
                          jbyteArray arguments, jint argument_count, jbyteArray variables,
                          jint variable_count, jbyteArray directory, jintArray files, jboolean joins_errors)
{
    if (!event(env, SITE_IO, NULL))
        return -1;
    thread_mute(thread_current());
    jint child = real.start_process(env, process, mode, helper, program, arguments, argument_count, variables,
                                    variable_count, directory, files, joins_errors);
    thread_unmute(thread_current());
    return child;
}

/* The JDK asks once, when the program first does. */
static jobjectArray environment(JNIEnv *env, jclass class)
{
    return environment_for_program(env, class, real.environment);
}

/*
 * A native is known by the function that the JVM exports for it, or else by its name. The JVM binds
 * Object's natives before names can be asked for.
 */
static const struct wrapped {
    const char *symbol;
    const char *class_name;
    const char *method;
    void *wrapper;
    void *original;
} WRAPPED[] = {
    {"JVM_MonitorWait", NULL, NULL, wait_on, &real.wait},
    {"JVM_MonitorNotify", NULL, NULL, notify, &real.notify},
    {"JVM_MonitorNotifyAll", NULL, NULL, notify_all, &real.notify_all},
    {"JVM_StartThread", NULL, NULL, start, &real.start},
    {"JVM_Interrupt", NULL, NULL, interrupt, &real.interrupt},
    {"JVM_StopThread", NULL, NULL, stop, &real.stop},
    {"JVM_Yield", NULL, NULL, yield, &real.yield},
    {"JVM_GetClassDeclaredMethods", NULL, NULL, declared_methods, &real.declared_methods},
    {NULL, "java/lang/System", "registerNatives", register_system, &real.register_system},
    {NULL, "java/lang/Runtime", "gc", collect, &real.collect},
    {NULL, "java/lang/Thread", "sleep", sleep_millis, &real.sleep},
    {NULL, "java/lang/Thread", "sleep0", sleep_nanos, &real.sleep},
    {NULL, "java/lang/Thread", "sleepNanos0", sleep_nanos, &real.sleep},
    {NULL, "java/lang/ClassLoader", "defineClass0", define_class, &real.define_class},
    {NULL, "jdk/internal/misc/Unsafe", "defineAnonymousClass0", define_anonymous, &real.define_anonymous},
    {NULL, "java/lang/ProcessImpl", "forkAndExec", start_process, &real.start_process},
    {NULL, "java/lang/ProcessEnvironment", "environ", environment, &real.environment},
    {NULL, "jdk/internal/misc/Unsafe", "park", park, &real.park},
    {NULL, "jdk/internal/misc/Unsafe", "unpark", unpark, &real.unpark},
};

static bool is_declared_by(JNIEnv *env, jmethodID method, const char *class_name)
{
    jclass class;

    if ((*agent.jvmti)->GetMethodDeclaringClass(agent.jvmti, method, &class) != JVMTI_ERROR_NONE)
        return false;
    char *name = jni_class_name(class);
    bool same = strcmp(name, class_name) == 0;
    free(name);
    (*env)->DeleteLocalRef(env, class);
    return same;
}

void JNICALL natives_on_bind(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jmethodID method, void *address,
                             void **new_address)
{
    static void *addresses[COUNT_OF(WRAPPED)];
    char *name = NULL;

    (void)thread;
    if (env)
        (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(WRAPPED); i++) {
        const struct wrapped *row = &WRAPPED[i];
        if (row->symbol && !addresses[i])
            addresses[i] = hotspot_symbol(row->symbol);
        if (row->symbol
                ? address == addresses[i]
                : name && strcmp(name, row->method) == 0 && is_declared_by(env, method, row->class_name)) {
            memcpy(row->original, &address, sizeof address);
            *new_address = row->wrapper;
        }
    }
    jni_release(name);
    io_hooks_install(address);
}
