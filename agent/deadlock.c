#include "agent/deadlock.h"

#include "agent/jni_util.h"
#include "agent/threads.h"
#include "common/clock.h"
#include "common/tasks.h"

#define POLL_NANOS (250 * NANOS_PER_MILLI)

/* Threads that the JVM runs itself, such as the finalizer, get this long to wake the others. */
enum {
    QUIET_POLLS = 4
};

/* Timed waits and input can end by themselves. */
enum {
    MAY_GO_ON =
        JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT | JVMTI_THREAD_STATE_IN_NATIVE | JVMTI_THREAD_STATE_SUSPENDED,
};

struct survey {
    /* Changes whenever a thread that cannot go on by itself has run after all. */
    uint64_t activity;
    int stuck;
    int locked_out;
    int others;
};

/* The JVM calls a thread runnable while it waits for a class's initialisation, but it uses no time. */
static void survey_thread(struct jvm_thread *thread, void *context)
{
    struct survey *survey = context;
    jint state = 0;

    (*agent.jvmti)->GetThreadState(agent.jvmti, thread->object, &state);
    if (thread->is_polling || (state & MAY_GO_ON && !(state & JVMTI_THREAD_STATE_WAITING_INDEFINITELY))) {
        survey->others++;
        return;
    }
    survey->stuck++;
    survey->locked_out +=
        (state & (JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER | JVMTI_THREAD_STATE_PARKED)) != 0;
    survey->activity += thread->state->progress;
    if (state & JVMTI_THREAD_STATE_RUNNABLE)
        survey->activity += task_cpu_nanos(thread->kernel_id);
}

struct timeout_search {
    JNIEnv *env;
    const jlong *ids;
    jsize count;
    bool found;
};

static void check_for_timeout(struct jvm_thread *thread, void *context)
{
    struct timeout_search *search = context;
    jint state = 0;

    (*agent.jvmti)->GetThreadState(agent.jvmti, thread->object, &state);
    for (jsize i = 0; state & MAY_GO_ON && i < search->count; i++)
        search->found |= search->ids[i] == thread_id(search->env, thread->object);
}

/* The JVM counts a tryLock with a timeout as part of a cycle, although it will give up. */
static bool has_timeout(JNIEnv *env, jlongArray cycle)
{
    jlong *ids = (*env)->GetLongArrayElements(env, cycle, NULL);
    struct timeout_search search = {env, ids, (*env)->GetArrayLength(env, cycle), .found = !ids};

    if (ids) {
        threads_visit(check_for_timeout, &search);
        (*env)->ReleaseLongArrayElements(env, cycle, ids, JNI_ABORT);
    }
    return search.found;
}

jobject deadlock_thread_bean(JNIEnv *env)
{
    jclass factory = (*env)->FindClass(env, "java/lang/management/ManagementFactory");
    jmethodID get = factory ? (*env)->GetStaticMethodID(env, factory, "getThreadMXBean",
                                                        "()Ljava/lang/management/ThreadMXBean;")
                            : NULL;
    jobject bean = get ? (*env)->CallStaticObjectMethod(env, factory, get) : NULL;

    return (*env)->ExceptionCheck(env) ? NULL : bean;
}

/* Asks the JVM for a cycle of monitors and locks, which is a deadlock even while other threads run. */
static bool has_lock_cycle(JNIEnv *env)
{
    jobject cycle = NULL;

    if ((*env)->PushLocalFrame(env, 8) != JNI_OK)
        return !jni_clear_exception(env);
    jobject bean = deadlock_thread_bean(env);
    jclass type = bean ? (*env)->FindClass(env, "java/lang/management/ThreadMXBean") : NULL;
    /* Any of these can fail while the heap is full. */
    jmethodID find = type ? (*env)->GetMethodID(env, type, "findDeadlockedThreads", "()[J") : NULL;
    if (find)
        cycle = (*env)->CallObjectMethod(env, bean, find);
    bool found = !jni_clear_exception(env) && cycle && !has_timeout(env, cycle);
    (*env)->PopLocalFrame(env, NULL);
    return found;
}

void deadlock_await(bool (*sees_all)(void))
{
    uint64_t activity = 0;
    int quiet = 0;
    int cycles = 0;

    clock_sleep(QUIET_POLLS * POLL_NANOS);
    JNIEnv *env = thread_attach();
    for (unsigned poll = 0; quiet < QUIET_POLLS && cycles < 2; poll++) {
        struct survey survey = {0};
        clock_sleep(POLL_NANOS);
        if (!env)
            continue;
        threads_visit(survey_thread, &survey);
        quiet =
            sees_all() && survey.stuck && !survey.others && survey.activity == activity && tasks_are_idle()
                ? quiet + 1
                : 0;
        activity = survey.activity;
        if (poll % QUIET_POLLS == QUIET_POLLS - 1)
            cycles = (survey.locked_out > 1 || !sees_all()) && has_lock_cycle(env) ? cycles + 1 : 0;
    }
}
