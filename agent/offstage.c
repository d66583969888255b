#include "agent/offstage.h"

#include "agent/blocked.h"
#include "agent/edits.h"
#include "agent/embedded_class.h"
#include "agent/hotspot.h"
#include "agent/jni_util.h"
#include "agent/sites.h"
#include "common/clock.h"
#include "common/memory.h"
#include "java_lang_SyncPointOffstage.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The first log line may have to start a whole framework. */
#define LOG_LINE_PATIENCE_NANOS (10 * NANOS_PER_SECOND)

static const struct manifest *manifest;
static bool (*await_owner)(struct jvm_thread *thread, jthread owner);

/* An environment whose tags are the hashes that the program sees. Only threads with a turn use it. */
static jvmtiEnv *hashes;
static atomic_bool has_run;

static atomic_int open_log_lines;
static _Atomic int64_t log_line_began_at;
static const struct site *_Atomic latest_log_line;
static const struct site *_Atomic first_initialiser;
static atomic_bool has_woken;

void offstage_start(const struct manifest *recorded, bool (*await)(struct jvm_thread *thread, jthread owner))
{
    manifest = recorded;
    await_owner = await;
}

void offstage_begin(struct offstage *spell, enum offstage_kind kind)
{
    struct jvm_thread *thread = thread_current();

    *spell = (struct offstage){.thread = thread};
    if (!thread)
        return;
    has_run = true;
    spell->outer = thread->offstage;
    spell->is_debuggers = kind == OFFSTAGE_DEBUGGER || (spell->outer && spell->outer->is_debuggers);
    spell->random = thread_get_random(thread);
    thread->offstage = spell;
    thread->state->muted |= java_lang_SyncPointOffstage_OFFSTAGE;
}

static void close_log_line(struct offstage *spell)
{
    open_log_lines--;
    free(spell);
}

void offstage_end(struct offstage *spell)
{
    struct jvm_thread *thread = spell->thread;

    if (!thread)
        return;
    /* These are log lines that an expression ran, and that threw. */
    for (struct offstage *inner = thread->offstage; inner != spell; inner = thread->offstage) {
        thread->offstage = inner->outer;
        close_log_line(inner);
    }
    thread_set_random(thread, spell->random);
    thread->offstage = spell->outer;
    if (!spell->outer)
        thread->state->muted &= ~(uint32_t)java_lang_SyncPointOffstage_OFFSTAGE;
}

/* Locks */

bool offstage_is_debuggers(const struct jvm_thread *thread)
{
    return thread && thread->offstage && thread->offstage->is_debuggers;
}

static void refuse_to_wait(JNIEnv *env, jthread owner)
{
    char *name = owner ? thread_name(env, owner) : NULL;
    char *message =
        name ? memory_format("reweave: this needs a lock that \"%s\" holds until its next turn", name)
             : memory_string("reweave: this would wait for another thread, out of turn");

    (*env)->ThrowNew(env, jni_class(env, "java/lang/IllegalStateException"), message);
    free(message);
    free(name);
}

/* A thread outside the schedule will let go by itself. */
static bool is_another_in_schedule(const struct jvm_thread *thread, jthread owner)
{
    const struct thread_state *state = owner ? thread_state_of(thread->env, owner) : NULL;

    return state && state != thread->state && state != &thread_ended;
}

/* Every native takes the JNIEnv and its class, whether it needs them or not. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* For a log line, the JVM's event for a contended monitor comes soon enough. It cannot throw. */
static void JNICALL before_enter(JNIEnv *env, jclass bridge, jobject monitor)
{
    struct jvm_thread *thread = thread_current();
    jthread owner = offstage_is_debuggers(thread) ? blocked_monitor_owner(monitor) : NULL;

    if (is_another_in_schedule(thread, owner))
        refuse_to_wait(env, owner);
}

static jboolean JNICALL before_queueing(JNIEnv *env, jclass bridge, jthread owner)
{
    struct jvm_thread *thread = thread_current();

    if (!offstage_is_debuggers(thread))
        return is_another_in_schedule(thread, owner) && await_owner(thread, owner);
    if (!owner || is_another_in_schedule(thread, owner))
        refuse_to_wait(env, owner);
    return false;
}

bool offstage_blocks(struct jvm_thread *thread, const struct blocking *blocking)
{
    if (!offstage_is_debuggers(thread))
        return false;
    if (blocking->nanos < 0)
        refuse_to_wait(thread->env, NULL);
    else
        blocking->call(thread->env, blocking);
    return true;
}

/* Hashes. An object that offstage code, or JDWP, hashes first cannot get its recorded hash any more. */

void offstage_note_hash(jobject object, jint hash)
{
    if (!has_run)
        return;
    if (!hashes && (*agent.vm)->GetEnv(agent.vm, (void **)&hashes, JVMTI_VERSION_9) == JNI_OK)
        (*hashes)->AddCapabilities(hashes, &(jvmtiCapabilities){.can_tag_objects = 1});
    if (hashes)
        (*hashes)->SetTag(hashes, object, hash);
}

static jint JNICALL hash_offstage(JNIEnv *env, jclass bridge, jobject object)
{
    jlong tag = 0;

    if (hashes)
        (*hashes)->GetTag(hashes, object, &tag);
    return tag ? (jint)tag : hotspot_hash(env, object);
}

/* Log lines */

static void JNICALL begin_log_line(JNIEnv *env, jclass bridge, jint site)
{
    if (!thread_current())
        return;
    offstage_begin(memory_new(1, sizeof(struct offstage)), OFFSTAGE_LOG_LINE);
    latest_log_line = site_point(site).site;
    log_line_began_at = clock_nanos(CLOCK_MONOTONIC);
    open_log_lines++;
}

static void JNICALL end_log_line(JNIEnv *env, jclass bridge)
{
    struct offstage *spell = thread_current() ? thread_current()->offstage : NULL;

    if (spell) {
        offstage_end(spell);
        close_log_line(spell);
    }
}

bool offstage_is_busy(void)
{
    return open_log_lines && clock_nanos(CLOCK_MONOTONIC) - log_line_began_at < LOG_LINE_PATIENCE_NANOS;
}

/* What it may have disturbed */

void offstage_note_initialiser(const struct site *site)
{
    if (edits_know_class(site->owner))
        atomic_compare_exchange_strong(&first_initialiser, &(const struct site *){NULL}, site);
}

static jboolean JNICALL is_recorded_thread(JNIEnv *env, jclass bridge, jstring name)
{
    char *text = jni_string(env, name);
    size_t i = 0;

    while (i < manifest->thread_count && strcmp(manifest->threads[i].name, text) != 0)
        i++;
    free(text);
    return i < manifest->thread_count;
}

/* Which threads a notify wakes is not known here, but the JDK's own code in a log line needs none. */
void offstage_note_waking(JNIEnv *env, enum site_kind kind, jobject target)
{
    if (kind == SITE_NOTIFY || kind == SITE_NOTIFY_ALL || thread_state_of(env, target))
        has_woken = true;
}

const char *offstage_doubt(void)
{
    if (has_woken)
        return "a new log line, or an expression in the debugger, may have woken one";
    return open_log_lines ? "a new log line has not returned" : NULL;
}

char *offstage_suspicions(void)
{
    const struct site *line = latest_log_line;
    char *owner = first_initialiser ? class_name_to_dotted(memory_string(first_initialiser->owner)) : NULL;
    char *text = open_log_lines ? memory_format("the new log line at %s:%u waits for a lock, or has thrown\n",
                                                line->source_file, line->line)
                 : owner
                     ? memory_format("a new log line or the debugger initialised %s, which matters if the "
                                     "schedule does so later\n",
                                     owner)
                     : memory_string("");

    free(owner);
    return text;
}

EMBED_CLASS(SyncPointOffstage);

void offstage_define(JNIEnv *env)
{
    static const JNINativeMethod NATIVES[] = {
        {"beginLogLine", "(I)V", begin_log_line},
        {"endLogLine", "()V", end_log_line},
        {"awaitOwner", "(Ljava/lang/Object;)Z", before_queueing},
        {"beforeOffstageEnter", "(Ljava/lang/Object;)V", before_enter},
        {"isRecordedThread", "(Ljava/lang/String;)Z", is_recorded_thread},
        {"offstageHash", "(Ljava/lang/Object;)I", hash_offstage},
    };

    DEFINE_EMBEDDED(env, SyncPointOffstage, NATIVES, COUNT_OF(NATIVES));
}
