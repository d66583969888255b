#include "agent/test_hooks.h"

#include "agent/jni_util.h"
#include "agent/mode.h"
#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The glue's object, and its method that reads a framework's time limit. */
static jobject glue;
static jmethodID read_limit;

static struct test_report *report(void)
{
    static struct test_report unread;

    return agent.status ? &agent.status->test : &unread;
}

const struct test_report *test_hooks_report(void)
{
    return report();
}

static void begin(JNIEnv *env, jobject sender)
{
    report()->has_begun = true;
    if (glue)
        return;
    glue = (*env)->NewGlobalRef(env, sender);
    read_limit = jni_method(env, (*env)->GetObjectClass(env, sender), "timeLimitNanos",
                            "(Ljava/lang/Object;Ljava/lang/Object;)J");
}

static void note(struct test_report *report, const char *word, const char *text)
{
    report->has_passed |= strcmp(word, "passed") == 0;
    report->is_absent |= strcmp(word, "absent") == 0;
    if (strcmp(word, "skipped") == 0) {
        report->was_skipped = true;
        snprintf(report->why_skipped, sizeof report->why_skipped, "%s", text);
    } else if (strcmp(word, "started") == 0) {
        snprintf(report->name, sizeof report->name, "%s", text);
    } else if (strcmp(word, "failed") == 0 && !*report->exception &&
               strlen(text) < sizeof report->exception) {
        memcpy(report->exception, text, strlen(text));
    }
}

void JNICALL test_hooks_message(JNIEnv *env, jclass bridge, jobject sender, jbyteArray message, jint site)
{
    jsize size = (*env)->GetArrayLength(env, message);
    char *word = memory_new((size_t)size + 2, 1);

    (void)bridge;
    (void)site;
    (*env)->GetByteArrayRegion(env, message, 0, size, (jbyte *)word);
    if (strcmp(word, "begun") == 0)
        begin(env, sender);
    else
        note(report(), word, word + strlen(word) + 1);
    free(word);
}

/* Every mode reads the limit, so that a replay loads the same classes. Without the glue it is unknown. */
void JNICALL test_hooks_time_limit(JNIEnv *env, jclass bridge, jobject timer, jobject argument, jint site)
{
    struct jvm_thread *thread = thread_active();

    (void)bridge;
    (void)site;
    if (!thread)
        return;
    thread_mute(thread);
    jlong nanos = glue ? (*env)->CallLongMethod(env, glue, read_limit, timer, argument) : 0;
    thread_unmute(thread);
    if (!(*env)->ExceptionCheck(env) && agent.mode->time_limit)
        agent.mode->time_limit(nanos);
}
