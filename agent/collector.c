#include "agent/collector.h"

#include "agent/jni_util.h"
#include "agent/threads.h"
#include "common/clock.h"

#include <stdlib.h>

#define LOOK_NANOS (NANOS_PER_MILLI / 4)

enum {
    /* The handler takes the list an instant before it says that it is at work, so one look is not enough. */
    IDLE_LOOKS = 3,
    /* A second. The handler may need a lock that a paused thread holds. */
    MOST_LOOKS = 4000,
};

/* The JDK's own method for this waits on a monitor, which would be a step of the schedule. */
void collector_await_references(JNIEnv *env)
{
    jclass class = jni_class(env, "java/lang/ref/Reference");
    jmethodID has_pending = jni_static_method(env, class, "hasReferencePendingList", "()Z");
    jfieldID is_active = (*env)->GetStaticFieldID(env, class, "processPendingActive", "Z");

    if (jni_clear_exception(env))
        return;
    for (int looks = 0, idle = 0; idle < IDLE_LOOKS && looks < MOST_LOOKS; looks++) {
        bool is_busy = (*env)->CallStaticBooleanMethod(env, class, has_pending);

        if ((*env)->ExceptionCheck(env))
            return;
        idle = is_busy || (*env)->GetStaticBooleanField(env, class, is_active) ? 0 : idle + 1;
        clock_sleep(LOOK_NANOS);
    }
}

bool collector_owns_current_thread(JNIEnv *env)
{
    static const char *const NAMES[] = {"Reference Handler", "Finalizer", "Secondary finalizer",
                                        "Common-Cleaner",    "Cleaner-",  NULL};
    jthread thread;

    (*agent.jvmti)->GetCurrentThread(agent.jvmti, &thread);
    char *name = thread_name(env, thread);
    bool owns = thread_name_is_among(name, NAMES);

    free(name);
    return owns;
}
