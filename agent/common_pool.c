#include "agent/common_pool.h"

#include "agent/jdk.h"
#include "agent/jni_util.h"
#include "agent/threads.h"

#include <string.h>

#define POOL "java/util/concurrent/ForkJoinPool"

#define TIMER "java/util/concurrent/ScheduledThreadPoolExecutor"
#define FACTORY "Ljava/util/concurrent/ThreadFactory;"

static bool was_timer_used;
static bool was_used;
static bool is_repairable;

/* From JDK 21 the pool's control words start at zero, and `parallelism` has a field of its own. */
static bool starts_at_zero(JNIEnv *env)
{
    thread_mute(thread_current());
    jclass class = jni_class(env, POOL);
    (*env)->GetFieldID(env, class, "parallelism", "I");
    bool has_field = !jni_clear_exception(env);
    thread_unmute(thread_current());
    return has_field;
}

bool common_pool_note_thread(JNIEnv *env, const char *name)
{
    static const char PREFIX[] = "ForkJoinPool.commonPool-";

    if (strcmp(name, "CompletableFutureDelayScheduler") == 0)
        return was_timer_used = true;
    if (strncmp(name, PREFIX, sizeof PREFIX - 1) != 0)
        return false;
    if (!was_used)
        is_repairable = jdk_traits()->keeps_last_worker || starts_at_zero(env);
    was_used = true;
    return is_repairable;
}

/* Its type differs between JDKs, and some lack it. */
static void zero_counter(JNIEnv *env, jclass class, jobject pool, const char *name)
{
    jfieldID field = (*env)->GetFieldID(env, class, name, "I");

    if (!jni_clear_exception(env)) {
        (*env)->SetIntField(env, pool, field, 0);
        return;
    }
    field = (*env)->GetFieldID(env, class, name, "J");
    if (!jni_clear_exception(env))
        (*env)->SetLongField(env, pool, field, 0);
}

/* The control word's top two quarters are the running and the total workers, each less the parallelism. */
static void count_from_parallelism(JNIEnv *env, jclass class, jobject pool)
{
    enum {
        QUARTER = 16
    };
    uint64_t lacking = (uint16_t) - (*env)->GetIntField(env, pool, jni_field(env, class, "mode", "I"));

    (*env)->SetLongField(env, pool, jni_field(env, class, "ctl", "J"),
                         (jlong)((lacking << QUARTER | lacking) << 2 * QUARTER));
}

/* Up to JDK 24. Compiled code may hold the executor as a constant, so its constructor runs on it again. */
static void reset_timer(JNIEnv *env)
{
    jclass owner = jni_class(env, "java/util/concurrent/CompletableFuture$Delayer");
    jclass class = jni_class(env, TIMER);
    jobject timer = (*env)->GetStaticObjectField(
        env, owner, (*env)->GetStaticFieldID(env, owner, "delayer", "L" TIMER ";"));
    jobject factory = (*env)->GetObjectField(env, timer, jni_field(env, class, "threadFactory", FACTORY));

    (*env)->CallNonvirtualVoidMethod(env, timer, class, jni_method(env, class, "<init>", "(I" FACTORY ")V"),
                                     1, factory);
    jni_clear_exception(env);
}

/* From JDK 25 the pool has the timer, and starts its thread on first use. */
static void forget_timer(JNIEnv *env, jclass class, jobject pool)
{
    jfieldID field =
        (*env)->GetFieldID(env, class, "delayScheduler", "Ljava/util/concurrent/DelayScheduler;");

    if (!jni_clear_exception(env))
        (*env)->SetObjectField(env, pool, field, NULL);
}

void common_pool_reset(JNIEnv *env)
{
    if (was_timer_used)
        reset_timer(env);
    was_timer_used = false;
    if (!was_used)
        return;
    was_used = false;

    jclass class = jni_class(env, POOL);
    jobject pool = (*env)->GetStaticObjectField(env, class,
                                                (*env)->GetStaticFieldID(env, class, "common", "L" POOL ";"));
    jobjectArray queues = (*env)->GetObjectField(
        env, pool, jni_field(env, class, jdk_traits()->pool_queues, "[L" POOL "$WorkQueue;"));
    for (jsize i = 0; queues && i < (*env)->GetArrayLength(env, queues); i++)
        (*env)->SetObjectArrayElement(env, queues, i, NULL);
    forget_timer(env, class, pool);
    zero_counter(env, class, pool, "indexSeed");
    zero_counter(env, class, pool, "scanRover");
    zero_counter(env, class, pool, "threadIds");
    zero_counter(env, class, pool, "stealCount");
    if (jdk_traits()->keeps_last_worker) {
        count_from_parallelism(env, class, pool);
    } else if (is_repairable) {
        zero_counter(env, class, pool, "ctl");
        zero_counter(env, class, pool, "runState");
    }
}
