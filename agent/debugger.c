#include "agent/debugger.h"

#include "agent/debugger_frames.h"
#include "agent/debugger_port.h"
#include "agent/embedded_class.h"
#include "agent/jni_util.h"
#include "agent/offstage.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/table.h"
#include "common/text.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define HOLD_NANOS (10 * NANOS_PER_MILLI)

/* What JDK 21 added, which older headers lack. Functions are numbered from 1. */
enum {
    SUSPEND_ALL_VIRTUAL_THREADS = 118,
    RESUME_ALL_VIRTUAL_THREADS = 119,
    CALLBACK_LIMIT = 64
};

/* JDWP's environment, the JVM's functions, and the copy that JDWP calls in their place. */
static jvmtiEnv *jdwp;
static const struct jvmtiInterface_1_ *real;
static union functions {
    struct jvmtiInterface_1_ named;
    void *numbered[sizeof(struct jvmtiInterface_1_) / sizeof(void *)];
} functions;

static jvmtiEventCallbacks handlers;
static atomic_int handlers_running;

/* Suspension */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* By the address of a controlled thread's state: a flag that says whether it is suspended. */
static struct table suspended;
static atomic_int suspended_count;
static atomic_bool suspends_virtual_threads;
static _Atomic uint64_t resumptions;

static void note_suspension(jthread thread, bool is_suspended)
{
    JNIEnv *env;

    if (!thread || (*agent.vm)->GetEnv(agent.vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK)
        return;
    struct thread_state *state = thread_state_of(env, thread);

    if (!state)
        return;
    pthread_mutex_lock(&lock);
    bool *flag = table_get(&suspended, (uintptr_t)state);
    if (!flag && state != &thread_ended)
        table_put(&suspended, (uintptr_t)state, flag = memory_new(1, sizeof *flag));
    if (flag) {
        suspended_count += is_suspended - *flag;
        *flag = is_suspended;
    }
    pthread_mutex_unlock(&lock);
}

static jvmtiError JNICALL suspend_thread(jvmtiEnv *jvmti, jthread thread)
{
    jvmtiError status = real->SuspendThread(jvmti, thread);

    if (status == JVMTI_ERROR_NONE)
        note_suspension(thread, true);
    return status;
}

static jvmtiError JNICALL suspend_threads(jvmtiEnv *jvmti, jint count, const jthread *threads,
                                          jvmtiError *results)
{
    jvmtiError status = real->SuspendThreadList(jvmti, count, threads, results);

    for (jint i = 0; status == JVMTI_ERROR_NONE && i < count; i++)
        if (results[i] == JVMTI_ERROR_NONE)
            note_suspension(threads[i], true);
    return status;
}

/* A thread may end as soon as it is resumed, and its state is then out of reach. */
static jvmtiError JNICALL resume_thread(jvmtiEnv *jvmti, jthread thread)
{
    note_suspension(thread, false);
    resumptions++;
    return real->ResumeThread(jvmti, thread);
}

static jvmtiError JNICALL resume_threads(jvmtiEnv *jvmti, jint count, const jthread *threads,
                                         jvmtiError *results)
{
    for (jint i = 0; i < count; i++)
        note_suspension(threads[i], false);
    resumptions++;
    return real->ResumeThreadList(jvmti, count, threads, results);
}

static jvmtiError call_on_virtual_threads(int function, jvmtiEnv *jvmti, jint count, const jthread *except)
{
    jvmtiError(JNICALL * call)(jvmtiEnv *, jint, const jthread *) =
        ((const union functions *)real)->numbered[function - 1];

    suspends_virtual_threads = function == SUSPEND_ALL_VIRTUAL_THREADS;
    return call(jvmti, count, except);
}

static jvmtiError JNICALL suspend_virtual_threads(jvmtiEnv *jvmti, jint count, const jthread *except)
{
    return call_on_virtual_threads(SUSPEND_ALL_VIRTUAL_THREADS, jvmti, count, except);
}

static jvmtiError JNICALL resume_virtual_threads(jvmtiEnv *jvmti, jint count, const jthread *except)
{
    return call_on_virtual_threads(RESUME_ALL_VIRTUAL_THREADS, jvmti, count, except);
}

bool debugger_is_pausing(void)
{
    return handlers_running || suspended_count || suspends_virtual_threads;
}

/* Events. JDWP stops a thread inside its handler, and runs the debugger's calls there too. */

static void begin_handler(struct offstage *offstage)
{
    handlers_running++;
    offstage_begin(offstage, OFFSTAGE_DEBUGGER);
}

static void end_handler(struct offstage *offstage)
{
    offstage_end(offstage);
    handlers_running--;
}

#define LIST(...) __VA_ARGS__
#define HANDLER(event, is_shown, parameters, arguments)                                                      \
    static void JNICALL on_##event(jvmtiEnv *jvmti, JNIEnv *env LIST parameters)                             \
    {                                                                                                        \
        struct offstage offstage;                                                                            \
                                                                                                             \
        if (!(is_shown))                                                                                     \
            return;                                                                                          \
        begin_handler(&offstage);                                                                            \
        handlers.event(jvmti, env LIST arguments);                                                           \
        end_handler(&offstage);                                                                              \
    }

#define IN_PROGRAM !debugger_frames_are_in_bridge(env)
/* Otherwise the debugger would stop a second time, in the middle of evaluating. */
#define NOT_IN_EXPRESSION !offstage_is_debuggers(thread_current())
#define THREAD , jthread thread
#define PLACE THREAD, jmethodID method, jlocation location
#define FIELD PLACE, jclass class, jobject object, jfieldID field

/* clang-format off */
HANDLER(VMInit, true, (THREAD), (, thread))
HANDLER(VMDeath, true, (), ())
HANDLER(ThreadStart, true, (THREAD), (, thread))
HANDLER(ClassLoad, true, (THREAD, jclass class), (, thread, class))
HANDLER(ClassPrepare, true, (THREAD, jclass class), (, thread, class))
HANDLER(SingleStep, IN_PROGRAM, (PLACE), (, thread, method, location))
HANDLER(Breakpoint, true, (PLACE), (, thread, method, location))
HANDLER(MethodEntry, IN_PROGRAM, (THREAD, jmethodID method), (, thread, method))
HANDLER(MethodExit, IN_PROGRAM, (THREAD, jmethodID method, jboolean threw, jvalue result), (, thread, method, threw, result))
HANDLER(FramePop, true, (THREAD, jmethodID method, jboolean threw), (, thread, method, threw))
HANDLER(Exception, NOT_IN_EXPRESSION, (PLACE, jobject exception, jmethodID catcher, jlocation handler),
        (, thread, method, location, exception, catcher, handler))
HANDLER(ExceptionCatch, true, (PLACE, jobject exception), (, thread, method, location, exception))
HANDLER(FieldAccess, IN_PROGRAM, (FIELD), (, thread, method, location, class, object, field))
HANDLER(FieldModification, IN_PROGRAM, (FIELD, char type, jvalue value),
        (, thread, method, location, class, object, field, type, value))
HANDLER(MonitorContendedEnter, true, (THREAD, jobject monitor), (, thread, monitor))
HANDLER(MonitorContendedEntered, true, (THREAD, jobject monitor), (, thread, monitor))
HANDLER(MonitorWait, true, (THREAD, jobject monitor, jlong millis), (, thread, monitor, millis))
HANDLER(MonitorWaited, true, (THREAD, jobject monitor, jboolean expired), (, thread, monitor, expired))

#define WRAPPER(event) {offsetof(jvmtiEventCallbacks, event) / sizeof(void *), on_##event}

/* A thread's end needs none, since the thread has left the schedule by then. */
static const struct {
    size_t slot;
    void *function;
} WRAPPERS[] = {
    WRAPPER(VMInit), WRAPPER(VMDeath), WRAPPER(ThreadStart), WRAPPER(ClassLoad), WRAPPER(ClassPrepare),
    WRAPPER(SingleStep), WRAPPER(Breakpoint), WRAPPER(MethodEntry), WRAPPER(MethodExit), WRAPPER(FramePop),
    WRAPPER(Exception), WRAPPER(ExceptionCatch), WRAPPER(FieldAccess), WRAPPER(FieldModification),
    WRAPPER(MonitorContendedEnter), WRAPPER(MonitorContendedEntered), WRAPPER(MonitorWait), WRAPPER(MonitorWaited),
};
/* clang-format on */

static jvmtiError JNICALL set_callbacks(jvmtiEnv *jvmti, const jvmtiEventCallbacks *given, jint size)
{
    void *slots[CALLBACK_LIMIT] = {0};

    if (given)
        memcpy(slots, given, (size_t)size < sizeof slots ? (size_t)size : sizeof slots);
    for (size_t i = 0; i < COUNT_OF(WRAPPERS); i++) {
        void **slot = &slots[WRAPPERS[i].slot];

        /* An event may still be on its way to a handler that JDWP is taking away. */
        if (*slot) {
            memcpy((void **)&handlers + WRAPPERS[i].slot, slot, sizeof *slot);
            *slot = WRAPPERS[i].function;
        }
    }
    return real->SetEventCallbacks(jvmti, (const jvmtiEventCallbacks *)slots, sizeof slots);
}

/* Loading */

/* JDWP's first environment is the one that it debugs with. HotSpot gives each its own pointer to the table.
 */
static jint JNICALL get_environment(JavaVM *vm, void **environment, jint version)
{
    jint status = (*agent.vm)->GetEnv(agent.vm, environment, version);

    (void)vm;
    if (status != JNI_OK || jdwp ||
        (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) != JVMTI_VERSION_INTERFACE_JVMTI)
        return status;
    jdwp = *environment;
    real = *jdwp;
    functions.named = *real;
    functions.named.SetEventCallbacks = set_callbacks;
    functions.named.SuspendThread = suspend_thread;
    functions.named.SuspendThreadList = suspend_threads;
    functions.named.ResumeThread = resume_thread;
    functions.named.ResumeThreadList = resume_threads;
    functions.numbered[SUSPEND_ALL_VIRTUAL_THREADS - 1] = suspend_virtual_threads;
    functions.numbered[RESUME_ALL_VIRTUAL_THREADS - 1] = resume_virtual_threads;
    debugger_frames_hide_bridge(&functions.named, real);
    *jdwp = &functions.named;
    return status;
}

static void *load_from_jdk(const char *library, const char *function)
{
    char *home = jni_system_property("java.home");
    char *path = memory_format("%s/lib/%s", home, library);
    void *handle = dlopen(path, RTLD_LAZY);
    void *address = handle ? dlsym(handle, function) : NULL;

    if (!address)
        agent_fail("this JVM cannot be debugged without the module jdk.jdwp.agent: %s", dlerror());
    free(path);
    free(home);
    return address;
}

void debugger_load(void)
{
    static struct JNIInvokeInterface_ vm_functions;
    static JavaVM vm = &vm_functions;
    jint(JNICALL * load)(JavaVM *, char *, void *) = load_from_jdk("libjdwp.so", "Agent_OnLoad");
    char *options = debugger_port_prepare(load_from_jdk("libdt_socket.so", "jdwpTransport_OnLoad"));

    vm_functions = **agent.vm;
    vm_functions.GetEnv = get_environment;
    if (load(&vm, options, NULL) != JNI_OK || !jdwp)
        agent_fail("the JDK's debugging agent did not load; leave any other -agentlib:jdwp out");
    free(options);
}

/* Stopping */

EMBED_CLASS(ReplayBreakpoint);

/*
 * A debugger ignores an event that it has not asked for, and the one that most ask for is an uncaught
 * exception. So JDWP is told of one, although nothing is thrown.
 */
static void pretend_to_throw(JNIEnv *env)
{
    jthread thread;
    jmethodID method;
    jlocation location;

    if (!handlers.Exception || real->GetCurrentThread(jdwp, &thread) != JVMTI_ERROR_NONE ||
        (*jdwp)->GetFrameLocation(jdwp, thread, 0, &method, &location) != JVMTI_ERROR_NONE)
        return;
    jobject exception = (*env)->AllocObject(env, DEFINE_EMBEDDED(env, ReplayBreakpoint, NULL, 0));

    if (!jni_clear_exception(env))
        handlers.Exception(jdwp, env, thread, method, location, exception, NULL, 0);
}

static void stop(const char *place)
{
    JNIEnv *env = thread_current() ? thread_current()->env : NULL;
    struct offstage offstage;

    if (!debugger_port_is_connected())
        return;
    begin_handler(&offstage);
    uint64_t before = resumptions;

    agent_alert("stopped %s", place);
    if (env) {
        jthrowable pending = jni_suspend_exception(env);

        pretend_to_throw(env);
        jni_resume_exception(env, pending);
    }
    if (resumptions == before)
        agent_alert("press Pause in the debugger to look; the replay goes on once you step or resume");
    while (resumptions == before && debugger_port_is_connected())
        clock_sleep(HOLD_NANOS);
    end_handler(&offstage);
}

static uint64_t events_to_go;

static void count_event(struct thread_state *thread, struct point point, int64_t value)
{
    (void)thread;
    (void)value;
    if (!events_to_go || --events_to_go)
        return;
    char *site = site_describe(point.site);
    char *name = thread_name(thread_current()->env, thread_current()->object);
    char *place = memory_format("at event %s, in thread \"%s\": %s", agent.options.break_at, name, site);

    stop(place);
    free(place);
    free(name);
    free(site);
}

static void ignore_pause(struct thread_state *thread, struct point point)
{
    (void)thread;
    (void)point;
}

void debugger_start(struct follower *follower)
{
    static const struct follower_observer COUNTER = {count_event, ignore_pause};

    if (agent.options.break_at && text_parse_number(agent.options.break_at, &events_to_go))
        follower_set_observer(follower, &COUNTER);
}

void debugger_reach_end(const char *place)
{
    if (agent.options.break_at && (events_to_go || strcmp(agent.options.break_at, AGENT_BREAK_AT_END) == 0))
        stop(place);
}
