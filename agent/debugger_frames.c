#include "agent/debugger_frames.h"

#include "agent/jni_util.h"
#include "agent/stack.h"

#include "common/table.h"

#include <pthread.h>
#include <stdlib.h>

/* Enough for the bridge to load a class. */
enum {
    SEARCHED_FRAMES = 48
};

static const struct jvmtiInterface_1_ *real;

/* Each step asks about every frame, so the answers are kept. HotSpot never reuses a method's id. */
static bool is_of_bridge(JNIEnv *env, jmethodID method)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct table known;
    static bool answers[] = {false, true};
    jclass class;

    pthread_mutex_lock(&lock);
    bool *answer = table_get(&known, (uintptr_t)method);
    pthread_mutex_unlock(&lock);
    if (answer || real->GetMethodDeclaringClass(agent.jvmti, method, &class) != JVMTI_ERROR_NONE)
        return answer && *answer;

    /* The lock is not held here, since any call of the JVM may suspend the thread. */
    char *name = jni_class_name(class);
    answer = &answers[stack_is_bridge(name)];
    free(name);
    (*env)->DeleteLocalRef(env, class);
    pthread_mutex_lock(&lock);
    table_put(&known, (uintptr_t)method, answer);
    pthread_mutex_unlock(&lock);
    return *answer;
}

bool debugger_frames_are_in_bridge(JNIEnv *env)
{
    jvmtiFrameInfo frames[SEARCHED_FRAMES];
    jint count = 0;

    real->GetStackTrace(agent.jvmti, NULL, 0, SEARCHED_FRAMES, frames, &count);
    for (jint i = 0; i < count; i++)
        if (is_of_bridge(env, frames[i].method))
            return true;
    return false;
}

static jint hidden_frames(jthread thread)
{
    JNIEnv *env;
    jmethodID method;
    jlocation location;
    jint depth = 0;

    if ((*agent.vm)->GetEnv(agent.vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK)
        return 0;
    while (real->GetFrameLocation(agent.jvmti, thread, depth, &method, &location) == JVMTI_ERROR_NONE &&
           is_of_bridge(env, method))
        depth++;
    return depth;
}

static jint real_depth(jthread thread, jint depth)
{
    return depth < 0 ? depth : depth + hidden_frames(thread);
}

static jvmtiError JNICALL count_frames(jvmtiEnv *jvmti, jthread thread, jint *count)
{
    jvmtiError status = real->GetFrameCount(jvmti, thread, count);

    if (status == JVMTI_ERROR_NONE)
        *count -= hidden_frames(thread);
    return status;
}

static jvmtiError JNICALL get_monitors(jvmtiEnv *jvmti, jthread thread, jint *count,
                                       jvmtiMonitorStackDepthInfo **monitors)
{
    jvmtiError status = real->GetOwnedMonitorStackDepthInfo(jvmti, thread, count, monitors);
    jint hidden = hidden_frames(thread);

    for (jint i = 0; status == JVMTI_ERROR_NONE && i < *count; i++)
        if ((*monitors)[i].stack_depth >= hidden)
            (*monitors)[i].stack_depth -= hidden;
    return status;
}

#define LIST(...) __VA_ARGS__
#define AT_DEPTH(function, parameters, arguments)                                                            \
    static jvmtiError JNICALL hiding_##function(jvmtiEnv *jvmti, jthread thread, jint depth LIST parameters) \
    {                                                                                                        \
        return real->function(jvmti, thread, real_depth(thread, depth) LIST arguments);                      \
    }
#define LOCALS_OF(Kind, type)                                                                                \
    AT_DEPTH(GetLocal##Kind, (, jint slot, typeof(type) *value), (, slot, value))                            \
    AT_DEPTH(SetLocal##Kind, (, jint slot, type value), (, slot, value))

/* clang-format off */
AT_DEPTH(GetFrameLocation, (, jmethodID *method, jlocation *location), (, method, location))
AT_DEPTH(GetStackTrace, (, jint limit, jvmtiFrameInfo *frames, jint *count), (, limit, frames, count))
AT_DEPTH(GetLocalInstance, (, jobject *value), (, value))
AT_DEPTH(NotifyFramePop, (), ())
LOCALS_OF(Object, jobject)
LOCALS_OF(Int, jint)
LOCALS_OF(Long, jlong)
LOCALS_OF(Float, jfloat)
LOCALS_OF(Double, jdouble)
/* clang-format on */

#define HIDE(function) (functions->function = hiding_##function)
#define HIDE_LOCALS(Kind) (HIDE(GetLocal##Kind), HIDE(SetLocal##Kind))

void debugger_frames_hide_bridge(struct jvmtiInterface_1_ *functions, const struct jvmtiInterface_1_ *jvm)
{
    real = jvm;
    functions->GetFrameCount = count_frames;
    functions->GetOwnedMonitorStackDepthInfo = get_monitors;
    HIDE(GetFrameLocation);
    HIDE(GetStackTrace);
    HIDE(GetLocalInstance);
    HIDE(NotifyFramePop);
    HIDE_LOCALS(Object);
    HIDE_LOCALS(Int);
    HIDE_LOCALS(Long);
    HIDE_LOCALS(Float);
    HIDE_LOCALS(Double);
}
