#include "agent/capture_events.h"

#include "agent/capture_notes.h"
#include "agent/embedded_class.h"
#include "agent/jni_util.h"
#include "agent/tracing.h"
#include "capture/java_lang_SyncPointRecorder.h"
#include "common/clock.h"
#include "common/memory.h"
#include "rewriter/site_table.h"

#include <stdatomic.h>

#define LOCKS "java/util/concurrent/locks/"

#define SAME_KIND(kind)                                                                                      \
    _Static_assert(CAPTURED_##kind == java_lang_SyncPointRecorder_##kind, "the bridge's kinds")
SAME_KIND(ENTER);
SAME_KIND(EXIT);
SAME_KIND(OWN);
SAME_KIND(DISOWN);
SAME_KIND(SHARE);
SAME_KIND(UNSHARE);
SAME_KIND(AWAIT);
SAME_KIND(NOTIFY);
SAME_KIND(NOTIFY_ALL);
SAME_KIND(PARK);
SAME_KIND(TIMED_PARK);
SAME_KIND(RETURN);
SAME_KIND(UNPARK);

enum {
    /* For the JVM to finish loading the agent, and for threads to finish their events. */
    PATIENCE_MILLISECONDS = 5000
};

EMBED_CLASS(SyncPointRecorder);

static const jvmtiEvent MONITOR_EVENTS[] = {JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
                                            JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, JVMTI_EVENT_MONITOR_WAIT,
                                            JVMTI_EVENT_MONITOR_WAITED};

static struct view {
    const char *class_name;
    const char *field_name;
    const char *descriptor;
    jclass class;
    jfieldID field;
} views[] = {
    {LOCKS "AbstractQueuedSynchronizer$ConditionObject", "this$0", "L" LOCKS "AbstractQueuedSynchronizer;",
     NULL, NULL},
    {LOCKS "ReentrantReadWriteLock$ReadLock", "sync", "L" LOCKS "ReentrantReadWriteLock$Sync;", NULL, NULL},
    {LOCKS "AbstractQueuedLongSynchronizer$ConditionObject", "this$0",
     "L" LOCKS "AbstractQueuedLongSynchronizer;", NULL, NULL},
};

static jclass bridge;
static jclass tracer;
static struct capture_area *area;

/* The number of the burst, or 0. Every hook reads it, so it shares its cache line with nothing. */
static struct {
    _Alignas(64) _Atomic uint32_t burst;
} gate;
static _Atomic uint32_t allowance;
static _Atomic uint32_t threads_inside;
static _Atomic int64_t closed_at;

/* For the agent's thread. */
static uint32_t bursts;
static int64_t counted_until;

static void close_gate(void)
{
    closed_at = clock_nanos(CLOCK_MONOTONIC);
    gate.burst = 0;
}

static struct captured_event *reserve(void)
{
    uint32_t index = area->event_count;

    while (index < allowance)
        if (atomic_compare_exchange_weak(&area->event_count, &index, index + 1))
            return &area->events[index];
    close_gate();
    return NULL;
}

/* A stack is walked only where the program's own line cannot be known otherwise, and is needed. */
static note_id stack_of(JNIEnv *env, enum captured_kind kind, jthread thread, site_id site)
{
    if (site && !class_name_is_jdk(site_table_get(agent.rewriting.sites, site)->class_name))
        return capture_note_site(site);
    switch (kind) {
    case CAPTURED_EXIT:
    case CAPTURED_DISOWN:
    case CAPTURED_UNSHARE:
    case CAPTURED_RETURN:
    case CAPTURED_UNBLOCK:
    case CAPTURED_WOKEN:
    case CAPTURED_EXPIRED:
        return 0;
    default:
        return capture_note_stack(env, thread);
    }
}

/* What an event is about. It has an object or a method, or neither. */
struct happening {
    enum captured_kind kind;
    jthread thread;
    jobject object;
    site_id site;
    const char *method;
};

static void write_event(JNIEnv *env, const struct happening *what, uint32_t burst)
{
    note_id thread = capture_note_thread(env, what->thread);
    note_id stack = what->method ? 0 : stack_of(env, what->kind, what->thread, what->site);
    note_id type = 0;
    jint hash = 0;

    if (what->method)
        type = capture_note_once(NULL, 0, (const char *[]){what->method, NULL});
    else if (what->kind == CAPTURED_UNPARK)
        type = capture_note_thread(env, what->object);
    else if (what->object &&
             (*agent.jvmti)->GetObjectHashCode(agent.jvmti, what->object, &hash) == JVMTI_ERROR_NONE)
        type = capture_note_type(env, what->object, hash);
    if (!thread || (what->object && !type)) {
        close_gate();
        return;
    }
    struct captured_event *event = reserve();
    if (!event)
        return;
    event->nanos = clock_nanos(CLOCK_MONOTONIC) - area->began_at;
    event->burst = burst;
    event->thread = thread;
    event->stack = stack;
    event->hash = hash;
    atomic_store_explicit(&event->kind_and_type, what->kind << CAPTURE_NOTE_BITS | type,
                          memory_order_release);
}

/*
 * A thread that misses an event finds the gate closed or closes it, so its next has a later burst. Within a
 * burst, therefore, no thread's events have a hole.
 */
static void note(JNIEnv *env, struct happening what)
{
    if (!gate.burst)
        return;
    threads_inside++;
    uint32_t burst = gate.burst;
    if (burst)
        write_event(env, &what, burst);
    threads_inside--;
}

/* A read lock or a condition stands for its synchronizer. Only a monitor's notify has a site. */
static jobject lock_behind(JNIEnv *env, enum captured_kind kind, jobject object, site_id site)
{
    if (kind != CAPTURED_SHARE && kind != CAPTURED_UNSHARE &&
        (site || (kind != CAPTURED_NOTIFY && kind != CAPTURED_NOTIFY_ALL)))
        return object;
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if ((*env)->IsInstanceOf(env, object, views[i].class))
            return (*env)->GetObjectField(env, object, views[i].field);
    return object;
}

JNIEXPORT void JNICALL Java_java_lang_SyncPointRecorder_captureEvent(JNIEnv *env, jclass class, jint kind,
                                                                     jobject thread, jobject object,
                                                                     jint site)
{
    (void)class;
    note(env, (struct happening){kind, thread, lock_behind(env, kind, object, site), site, NULL});
}

static void JNICALL on_block(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject monitor)
{
    (void)jvmti;
    note(env, (struct happening){CAPTURED_BLOCK, thread, .object = monitor});
}

static void JNICALL on_unblock(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject monitor)
{
    (void)jvmti;
    note(env, (struct happening){CAPTURED_UNBLOCK, thread, .object = monitor});
}

static void JNICALL on_wait(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject monitor, jlong timeout)
{
    (void)jvmti;
    note(env, (struct happening){timeout ? CAPTURED_TIMED_WAIT : CAPTURED_WAIT, thread, .object = monitor});
}

static void JNICALL on_waited(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject monitor, jboolean expired)
{
    (void)jvmti;
    note(env, (struct happening){expired ? CAPTURED_EXPIRED : CAPTURED_WOKEN, thread, .object = monitor});
}

static void on_traced(JNIEnv *env, const struct traced_step *step)
{
    enum captured_kind kind = !step->is_exit ? CAPTURED_CALL
                              : step->throws ? CAPTURED_THROW
                                             : CAPTURED_END_CALL;

    note(env, (struct happening){kind, step->thread, .method = step->method});
}

void capture_events_subscribe(jvmtiEventCallbacks *callbacks)
{
    tracing_set_sink(on_traced);
    callbacks->MonitorContendedEnter = on_block;
    callbacks->MonitorContendedEntered = on_unblock;
    callbacks->MonitorWait = on_wait;
    callbacks->MonitorWaited = on_waited;
}

/* RegisterNatives would print a warning, and the JVM finds natives by name only once Agent_OnAttach is over.
 */
static bool start_bridge(JNIEnv *env)
{
    jmethodID start = (*env)->GetStaticMethodID(env, bridge, "start", "(J)V");

    for (int waited = 0; !jni_clear_exception(env) && waited < PATIENCE_MILLISECONDS; waited++) {
        (*env)->CallStaticVoidMethod(env, bridge, start, (jlong)(uintptr_t)&gate.burst);
        if (!jni_clear_exception(env))
            return true;
        clock_sleep(NANOS_PER_MILLI);
    }
    return false;
}

static bool find_views(JNIEnv *env, struct error *error)
{
    for (struct view *view = views; view < views + COUNT_OF(views); view++) {
        jclass class = (*env)->FindClass(env, view->class_name);

        view->field = class ? (*env)->GetFieldID(env, class, view->field_name, view->descriptor) : NULL;
        if (jni_clear_exception(env) || !(view->class = (*env)->NewGlobalRef(env, class)))
            return error_set(error, "its class library has no %s.%s", view->class_name, view->field_name);
    }
    return true;
}

bool capture_events_prepare(JNIEnv *env, struct error *error)
{
    if (!bridge) {
        if (!find_views(env, error))
            return false;
        jclass defined = (*env)->DefineClass(env, NULL, NULL, SyncPointRecorder_start,
                                             (jsize)(SyncPointRecorder_end - SyncPointRecorder_start));

        if (jni_clear_exception(env) || !(bridge = (*env)->NewGlobalRef(env, defined)))
            return error_set(error, "it refused the bridge class; if another copy of reweave has been loaded "
                                    "into it, use that copy");
    }
    return (start_bridge(env) && (tracer || (tracer = tracing_define_late(env)))) ||
           error_set(error, "the bridge class could not start");
}

const jclass *capture_events_bridges(void)
{
    static jclass both[3];

    both[0] = bridge;
    both[1] = tracer;
    return both;
}

static void set_monitor_events(jvmtiEventMode mode)
{
    for (size_t i = 0; i < COUNT_OF(MONITOR_EVENTS); i++)
        (*agent.jvmti)->SetEventNotificationMode(agent.jvmti, mode, MONITOR_EVENTS[i], NULL);
}

void capture_events_begin(struct capture_area *new_area)
{
    set_monitor_events(JVMTI_ENABLE);
    area = new_area;
    bursts = 0;
    closed_at = counted_until = area->began_at = clock_nanos(CLOCK_MONOTONIC);
}

void capture_events_tick(void)
{
    int64_t now = clock_nanos(CLOCK_MONOTONIC);
    int64_t open_until = gate.burst ? now : closed_at;

    if (open_until > counted_until)
        area->watched_nanos += open_until - counted_until;
    counted_until = now;
    area->nanos = now - area->began_at;
}

void capture_events_allow(uint32_t count)
{
    allowance = count;
    if (!gate.burst) {
        capture_events_tick();
        gate.burst = ++bursts;
    }
}

bool capture_events_end(void)
{
    capture_events_tick();
    area->ends_in_gap = !gate.burst;
    close_gate();
    set_monitor_events(JVMTI_DISABLE);
    for (int waited = 0; threads_inside && waited < PATIENCE_MILLISECONDS; waited++)
        clock_sleep(NANOS_PER_MILLI);
    return !threads_inside;
}
