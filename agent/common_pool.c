#include "agent/common_pool.h"

#include "agent/jni_util.h"
#include "agent/threads.h"

#include <string.h>

#define POOL "java/util/concurrent/ForkJoinPool"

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
    static const char PREFIX[] = "ForkJoinPool.commonPool-worker";

    if (strncmp(name, PREFIX, sizeof PREFIX - 1) != 0)
        return false;
    if (!was_used)
        is_repairable = starts_at_zero(env);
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

void common_pool_reset(JNIEnv *env)
{
    if (!was_used)
        return;
    was_used = false;

    jclass class = jni_class(env, POOL);
    jobject pool = (*env)->GetStaticObjectField(env, class,
                                                (*env)->GetStaticFieldID(env, class, "common", "L" POOL ";"));
    jobjectArray queues =
        (*env)->GetObjectField(env, pool, jni_field(env, class, "queues", "[L" POOL "$WorkQueue;"));
    for (jsize i = 0; queues && i < (*env)->GetArrayLength(env, queues); i++)
        (*env)->SetObjectArrayElement(env, queues, i, NULL);
    zero_counter(env, class, pool, "scanRover");
    zero_counter(env, class, pool, "threadIds");
    zero_counter(env, class, pool, "stealCount");
    if (is_repairable) {
        zero_counter(env, class, pool, "ctl");
        zero_counter(env, class, pool, "runState");
    }
}
