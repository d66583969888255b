#include "agent/blocked.h"

#include "agent/jdk.h"
#include "agent/jni_util.h"
#include "agent/stack.h"
#include "common/memory.h"

#include <stdlib.h>

/* A monitor that a thread holds, as a global reference. */
struct holding {
    jobject monitor;
    const struct jvm_thread *thread;
};

struct report {
    JNIEnv *env;
    FILE *out;
    unsigned *blocked;
    struct holding *holdings;
    size_t holding_count;
    size_t holding_capacity;
};

void blocked_remember(struct jvm_thread *thread)
{
    JNIEnv *env = thread->env;

    if (thread->subject && !thread->awaited)
        thread->awaited = (*env)->NewGlobalRef(env, thread->subject);
}

static void print_object(struct report *report, const char *before, jobject object)
{
    JNIEnv *env = report->env;
    bool is_class = (*env)->IsInstanceOf(env, object, jni_class(env, "java/lang/Class"));
    char *name = is_class ? class_name_to_dotted(jni_class_name(object)) : jni_object_class_name(env, object);

    fprintf(report->out, "%s %s %s", before, is_class ? "class" : "a", name);
    free(name);
}

static void print_thread(struct report *report, const char *before, jthread thread)
{
    char *name = thread_name(report->env, thread);

    fprintf(report->out, "%s\"%s\"", before, name);
    free(name);
}

jthread blocked_monitor_owner(jobject monitor)
{
    jvmtiMonitorUsage usage;

    if ((*agent.jvmti)->GetObjectMonitorUsage(agent.jvmti, monitor, &usage) != JVMTI_ERROR_NONE)
        return NULL;
    jni_release(usage.waiters);
    jni_release(usage.notify_waiters);
    return usage.owner;
}

static void note_holdings(struct jvm_thread *thread, void *context)
{
    struct report *report = context;
    JNIEnv *env = report->env;
    jobject *monitors;
    jint count;

    if (thread->is_virtual && jdk_traits()->names_virtual_owners)
        return;
    if ((*agent.jvmti)->GetOwnedMonitorInfo(agent.jvmti, thread->object, &count, &monitors) !=
        JVMTI_ERROR_NONE)
        return;
    report->holdings = memory_grow(report->holdings, &report->holding_capacity, report->holding_count + count,
                                   sizeof *report->holdings);
    for (jint i = 0; i < count; i++) {
        /* The JVM goes by the stack, which still shows a monitor that the thread waits on. */
        if (!(*env)->IsSameObject(env, monitors[i], thread->awaited))
            report->holdings[report->holding_count++] =
                (struct holding){(*env)->NewGlobalRef(env, monitors[i]), thread};
        (*env)->DeleteLocalRef(env, monitors[i]);
    }
    jni_release(monitors);
}

static jthread owner_of(const struct report *report, jobject monitor)
{
    for (size_t i = 0; i < report->holding_count; i++)
        if ((*report->env)->IsSameObject(report->env, report->holdings[i].monitor, monitor))
            return report->holdings[i].thread->object;
    return blocked_monitor_owner(monitor);
}

static bool print_monitor(struct report *report, jobject monitor)
{
    jthread owner = owner_of(report, monitor);

    print_object(report, " waits to lock", monitor);
    if (owner)
        print_thread(report, ", held by ", owner);
    return owner;
}

static void print_held(struct report *report, const struct jvm_thread *thread)
{
    for (size_t i = 0; i < report->holding_count; i++)
        if (report->holdings[i].thread == thread)
            print_object(report, "\n    holds", report->holdings[i].monitor);
}

static void print_wait(struct report *report, jobject monitor)
{
    JNIEnv *env = report->env;

    if ((*env)->IsInstanceOf(env, monitor, jni_class(env, "java/lang/Thread")))
        print_thread(report, " waits for the end of ", monitor);
    else
        print_object(report, " waits to be notified on", monitor);
}

static void print_park(struct report *report, jthread thread)
{
    JNIEnv *env = report->env;
    jobject blocker = thread_park_blocker(env, thread);
    jclass ownable = jni_class(env, "java/util/concurrent/locks/AbstractOwnableSynchronizer");

    if (!blocker) {
        fputs(" is parked", report->out);
        return;
    }
    print_object(report, " is parked on", blocker);
    if (!(*env)->IsInstanceOf(env, blocker, ownable))
        return;
    jthread owner = (*env)->GetObjectField(
        env, blocker, jni_field(env, ownable, "exclusiveOwnerThread", "Ljava/lang/Thread;"));
    if (owner)
        print_thread(report, ", held by ", owner);
}

static bool is_in_native(const struct jvm_thread *thread)
{
    jint state = 0;

    (*agent.jvmti)->GetThreadState(agent.jvmti, thread->object, &state);
    return state & JVMTI_THREAD_STATE_IN_NATIVE;
}

bool blocked_awaits_class(const struct jvm_thread *thread)
{
    return !thread->point.site && thread->last_class_use && !is_in_native(thread);
}

/* Returns true if the thread is really blocked. */
static bool print_state(struct report *report, const struct jvm_thread *thread)
{
    enum site_kind kind = thread->point.site ? thread->point.site->kind : SITE_NONE;

    if (kind == SITE_MONITOR_ENTER && thread->awaited) {
        return print_monitor(report, thread->awaited);
    }
    if (kind == SITE_THREAD_END) {
        return print_monitor(report, thread->object);
    }
    if (kind == SITE_WAIT && thread->awaited) {
        print_wait(report, thread->awaited);
    } else if (kind == SITE_PARK) {
        print_park(report, thread->object);
    } else if (blocked_awaits_class(thread)) {
        char *name = class_name_to_dotted(memory_string(thread->last_class_use->owner));
        fprintf(report->out, " waits for the initialisation of %s", *name ? name : "a class");
        free(name);
    } else if (kind == SITE_RECEIVED) {
        fputs(" waits for input", report->out);
    } else if (kind == SITE_NONE) {
        fputs(" is blocked", report->out);
    } else {
        fputs(kind == SITE_SLEEP ? " sleeps" : " is running", report->out);
        return false;
    }
    return true;
}

static void report_thread(struct jvm_thread *thread, void *context)
{
    enum {
        LOCAL_REFERENCES = 32
    };
    struct report *report = context;
    JNIEnv *env = report->env;

    if (!thread->state->jvm || (*env)->PushLocalFrame(env, LOCAL_REFERENCES) != JNI_OK)
        return;
    print_thread(report, "  ", thread->object);
    *report->blocked += print_state(report, thread);
    print_held(report, thread);
    fputc('\n', report->out);
    stack_print(env, thread->object, report->out);
    (*env)->PopLocalFrame(env, NULL);
}

char *blocked_report(JNIEnv *env, unsigned *blocked)
{
    char *text = NULL;
    size_t size;
    struct report report = {.env = env, .out = open_memstream(&text, &size), .blocked = blocked};

    if (!report.out)
        agent_fail("out of memory");
    threads_visit(note_holdings, &report);
    threads_visit(report_thread, &report);
    for (size_t i = 0; i < report.holding_count; i++)
        (*env)->DeleteGlobalRef(env, report.holdings[i].monitor);
    free(report.holdings);
    fclose(report.out);
    return text;
}
