#include "agent/stand_ins.h"

#include "agent/jdk.h"
#include "agent/jni_util.h"
#include "agent/mode.h"
#include "agent/sites.h"
#include "common/memory.h"
#include "common/table.h"
#include "common/tasks.h"
#include "java_lang_SyncPointReferences.h"
#include "schedules/schedule.h"

#include <pthread.h>
#include <stdlib.h>

#define READS java_lang_SyncPointReferences_READS

struct named {
    /* A global reference, from when it is made until the last record that names it. */
    jobject reference;
    uint32_t records;
    uint32_t reads;
};

/* The watchdog can leave two threads running. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table names;

static struct schedule_reader *reader;

static struct {
    jclass hooks;
    jmethodID hold;
    jclass finalizer;
    jmethodID run_finalizer;
    jobject access;
    jclass cleanable;
    jmethodID clean;
    jthreadGroup system_group;
} jdk;

/* Names */

static void note_name(const struct record *record, enum site_kind kind)
{
    uint64_t name = record->value & ~READS;
    struct named *named = table_get(&names, name);

    if (!named) {
        named = memory_new(1, sizeof *named);
        named->reads = READS;
        table_put(&names, name, named);
    }
    named->records++;
    if (kind == SITE_CHORE)
        named->reads = record->value & READS;
}

static void read_names(const struct manifest *manifest)
{
    struct record record;
    struct error error;

    do {
        if (!schedule_next(reader, &record, &error))
            agent_fail("%s", error.message);

        enum site_kind kind = manifest->sites[record.site].kind;
        if (record.type == RECORD_VALUE && (kind == SITE_CHORE || kind == SITE_DEQUEUED))
            note_name(&record, kind);
    } while (record.type != RECORD_SWITCH || record.next != THREAD_NONE);
}

jlong stand_ins_expect(JNIEnv *env, jobject reference, jlong name)
{
    struct named *named = table_get(&names, name);

    if (!named)
        return READS;
    pthread_mutex_lock(&lock);
    named->reference = (*env)->NewGlobalRef(env, reference);
    pthread_mutex_unlock(&lock);
    return named->reads;
}

jobject stand_ins_take(JNIEnv *env, jlong name)
{
    struct named *named = table_get(&names, name);

    pthread_mutex_lock(&lock);
    if (!named || !named->reference)
        agent_exit(OUTCOME_DIVERGED, "the collector dealt with a reference that this run has not made\n");
    jobject reference = (*env)->NewLocalRef(env, named->reference);
    if (--named->records == 0) {
        (*env)->DeleteGlobalRef(env, named->reference);
        named->reference = NULL;
    }
    pthread_mutex_unlock(&lock);
    return reference;
}

/* Chores */

static void do_chore(JNIEnv *env, jobject reference)
{
    if ((*env)->IsInstanceOf(env, reference, jdk.finalizer))
        (*env)->CallVoidMethod(env, reference, jdk.run_finalizer, jdk.access);
    else if ((*env)->IsInstanceOf(env, reference, jdk.cleanable))
        (*env)->CallVoidMethod(env, reference, jdk.clean);
    else
        (*env)->CallStaticVoidMethod(env, jdk.hooks, jdk.hold, reference, NULL);
    /* The JVM's threads swallow it too. */
    jni_clear_exception(env);
}

static void *stand_in(void *row)
{
    const struct manifest_thread *recorded = row;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_8, recorded->name, jdk.system_group};
    JNIEnv *env;

    if ((*agent.vm)->AttachCurrentThreadAsDaemon(agent.vm, (void **)&env, &arguments) != JNI_OK)
        agent_fail("cannot start a thread in place of \"%s\"", recorded->name);
    thread_adopt(env, (uint32_t)(recorded - schedule_manifest(reader)->threads));
    for (struct jvm_thread *thread; (thread = thread_current());) {
        thread->is_between_chores = true;
        jlong tag = agent.mode->value(thread, site_point(SITE_CHORE), NULL, 0);
        thread->is_between_chores = false;

        jobject reference = stand_ins_take(env, tag & ~READS);
        do_chore(env, reference);
        (*env)->DeleteLocalRef(env, reference);
    }
    return NULL;
}

static void find_finalizers(JNIEnv *env)
{
    const char *package = jdk_traits()->secrets_package;
    char *secrets_name = memory_format("%s/SharedSecrets", package);
    char *getter = memory_format("()L%s/JavaLangAccess;", package);
    char *runner = memory_format("(L%s/JavaLangAccess;)V", package);
    jclass secrets = jni_class(env, secrets_name);

    jdk.access = (*env)->CallStaticObjectMethod(env, secrets,
                                                jni_static_method(env, secrets, "getJavaLangAccess", getter));
    jni_clear_exception(env);
    jdk.access = (*env)->NewGlobalRef(env, jdk.access);
    jdk.finalizer = (*env)->NewGlobalRef(env, jni_class(env, "java/lang/ref/Finalizer"));
    jdk.run_finalizer = jni_method(env, jdk.finalizer, "runFinalizer", runner);
    free(runner);
    free(getter);
    free(secrets_name);
}

static void find_jdk(JNIEnv *env, jclass hooks)
{
    jthreadGroup *groups;
    jint count;

    jdk.hooks = hooks;
    jdk.hold = jni_static_method(env, hooks, "hold", "(Ljava/lang/Object;Ljava/lang/Object;)V");
    jdk.cleanable = (*env)->NewGlobalRef(env, jni_class(env, "jdk/internal/ref/PhantomCleanable"));
    jdk.clean = jni_method(env, jdk.cleanable, "clean", "()V");
    find_finalizers(env);
    if ((*agent.jvmti)->GetTopThreadGroups(agent.jvmti, &count, &groups) == JVMTI_ERROR_NONE) {
        jdk.system_group = (*env)->NewGlobalRef(env, groups[0]);
        jni_release(groups);
    }
}

static bool needs_stand_in(const struct manifest *manifest, size_t index)
{
    return index > THREAD_SHUTDOWN && manifest->threads[index].parent == THREAD_NONE;
}

static bool may_name_references(const struct manifest *manifest)
{
    for (size_t i = 0; i < manifest->thread_count; i++)
        if (needs_stand_in(manifest, i))
            return true;
    return manifest_has_site(manifest, SITE_DEQUEUED);
}

void stand_ins_start(JNIEnv *env, jclass hooks)
{
    struct error error;

    reader = schedule_open(agent.options.in, &error);
    if (!reader)
        agent_fail("%s", error.message);

    const struct manifest *manifest = schedule_manifest(reader);
    if (!may_name_references(manifest)) {
        schedule_close(reader);
        return;
    }
    read_names(manifest);
    find_jdk(env, hooks);
    for (size_t i = 0; i < manifest->thread_count; i++)
        if (needs_stand_in(manifest, i))
            task_start("reweave chores", stand_in, &manifest->threads[i]);
}
