#include "agent/bridge.h"

#include "agent/embedded_class.h"
#include "agent/fields.h"
#include "agent/hotspot.h"
#include "agent/jni_util.h"
#include "agent/mode.h"
#include "agent/muted_values.h"
#include "agent/observing.h"
#include "agent/offstage.h"
#include "agent/overflow.h"
#include "agent/references.h"
#include "agent/sites.h"
#include "agent/stack.h"
#include "agent/stored.h"
#include "agent/test_hooks.h"
#include "agent/virtual_threads.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/random.h"
#include "java_lang_SyncPointRecorder.h"
#include "java_lang_SyncPointStripes.h"
#include "recorder/order.h"
#include "schedules/manifest.h"
#include "schedules/record.h"

#include <stdlib.h>
#include <string.h>

#define SAME_OFFSET(type, member, constant)                                                                  \
    _Static_assert(offsetof(struct type, member) == java_lang_SyncPoint##constant, "the bridge's layout")

SAME_OFFSET(thread_state, progress, Recorder_PROGRESS);
SAME_OFFSET(thread_state, limit, Recorder_LIMIT);
SAME_OFFSET(thread_state, muted, Recorder_MUTED);
SAME_OFFSET(thread_state, hash_seed, Recorder_HASH_SEED);
SAME_OFFSET(thread_state, reader_bit, Recorder_READER_BIT);
SAME_OFFSET(thread_state, held_stripe, Recorder_HELD_STRIPE);
SAME_OFFSET(thread_state, held_word, Recorder_HELD_WORD);
SAME_OFFSET(thread_state, stack_low, Recorder_STACK_LOW);
SAME_OFFSET(thread_state, stack_high, Recorder_STACK_HIGH);
SAME_OFFSET(thread_state, guard_limit, Recorder_GUARD_LIMIT);
SAME_OFFSET(thread_state, saved_random, Recorder_SAVED_RANDOM);
SAME_OFFSET(serial_flags, epoch, Recorder_EPOCH);
SAME_OFFSET(serial_flags, watches_all, Recorder_WATCHES_ALL);
SAME_OFFSET(serial_flags, wants_contents, Recorder_WANTS_CONTENTS);
SAME_OFFSET(serial_flags, is_explored, Recorder_IS_EXPLORED);
SAME_OFFSET(serial_flags, plain_budget, Recorder_PLAIN_BUDGET);
SAME_OFFSET(serial_flags, hash_series, Recorder_HASH_SERIES);
SAME_OFFSET(order, floor, Stripes_FLOOR);
SAME_OFFSET(order, slots, Stripes_SLOTS);
SAME_OFFSET(order, memory, Stripes_MEMORY);
SAME_OFFSET(order, monitors, Stripes_MONITORS);
_Static_assert(sizeof(struct order_slot) == java_lang_SyncPointStripes_SLOT_SIZE, "the bridge's layout");
_Static_assert(ORDER_MONITOR_STRIPES == ORDER_GROUPS << java_lang_SyncPointStripes_MONITOR_BITS, "likewise");
_Static_assert(java_lang_SyncPointStripes_BELOW_TICKET + 1 == 1LL << ORDER_TICKET_SHIFT, "likewise");
_Static_assert(java_lang_SyncPointRecorder_EVENT_MASK + 1 == 1LL << PROGRESS_EVENT_BITS, "likewise");

EMBED_CLASS(SyncPointAdders);
EMBED_CLASS(SyncPointKeys);
EMBED_CLASS(SyncPointStripes);
EMBED_CLASS(SyncPointRecorder);

struct serial_flags serial_flags = {.epoch = 1, .watches_all = true};

static jclass bridge_class;

static struct jvm_thread *thread_at(jlong state)
{
    return ((struct thread_state *)jni_pointer(state))->jvm;
}

/* Every native takes the JNIEnv and its class, whether it needs them or not. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static void JNICALL resolve_site(JNIEnv *env, jclass bridge, jobject object, jint site)
{
    site_resolve(env, site, object);
}

static void JNICALL serial_event(JNIEnv *env, jclass bridge, jlong state, jobject object, jint hash,
                                 jlong offset, jlong content, jint site)
{
    agent.mode->event(thread_at(state), site_point(site), (struct subject){object, hash, offset, content});
}

static void JNICALL plain_access(JNIEnv *env, jclass bridge, jlong state, jobject object, jint hash,
                                 jlong offset, jlong content, jint site)
{
    agent.mode->plain_access(thread_at(state), site_point(site),
                             (struct subject){object, hash, offset, content});
}

static void replace_secure_bytes(struct jvm_thread *thread, struct point point, jbyteArray array)
{
    JNIEnv *env = thread->env;
    int64_t seed;

    if (!agent.mode->secure_seed(thread, point, &seed))
        return;
    jsize size = (*env)->GetArrayLength(env, array);
    for (jsize done = 0; done < size; done += (jsize)sizeof seed) {
        uint64_t word = random_mix(seed, done);
        jsize left = size - done;
        (*env)->SetByteArrayRegion(env, array, done, left < (jsize)sizeof word ? left : (jsize)sizeof word,
                                   (jbyte *)&word);
        if (left <= (jsize)sizeof word)
            break;
    }
}

static void JNICALL secure_input(JNIEnv *env, jclass bridge, jbyteArray array)
{
    stored_secure_bytes(env, array);
}

static void report_uncaught(struct jvm_thread *thread, struct point point, jthrowable exception)
{
    JNIEnv *env = thread->env;
    char *class_name = jni_object_class_name(env, exception);
    char *description = jni_describe_exception(env, exception);

    /* That is how Thread.stop ends a thread, and the JVM says nothing of it. */
    if (strcmp(class_name, "java.lang.ThreadDeath") != 0 || test_hooks_report()->has_begun)
        agent.mode->uncaught(thread, point, &(struct uncaught){exception, class_name, description});
    free(description);
    free(class_name);
}

static void JNICALL method_event(JNIEnv *env, jclass bridge, jlong state, jobject self, jobject argument,
                                 jint site)
{
    struct point point = site_point(site);

    /* In a test, the glue reports those that no handler takes. Only Thread's own hook has a receiver. */
    if (point.site->kind == SITE_UNCAUGHT && self && test_hooks_report()->has_begun)
        return;
    if (point.site->kind == SITE_UNCAUGHT)
        report_uncaught(thread_at(state), point, argument);
    else if (point.site->kind == SITE_SECURE_RANDOM)
        replace_secure_bytes(thread_at(state), point, argument);
    else
        agent.mode->event(thread_at(state), point, (struct subject){.object = self});
}

static void JNICALL lock_call(JNIEnv *env, jclass bridge, jlong state, jobject self, jobject argument,
                              jboolean has_returned)
{
    observing_lock_call(thread_at(state), self, argument, has_returned);
}

static void JNICALL guard_class(JNIEnv *env, jclass bridge, jlong state, jint site)
{
    agent.mode->use_class(thread_at(state), site_point(site));
}

static void JNICALL check_overflow(JNIEnv *env, jclass bridge, jlong state, jint site)
{
    overflow_check_call(thread_at(state), site_point(site));
}

/* A recording loads no class here, so neither does its replay. */
static void JNICALL guard_name(JNIEnv *env, jclass bridge, jlong state, jstring name, jobject loader,
                               jboolean uses_callers_loader, jint site)
{
    struct jvm_thread *thread = thread_at(state);

    if (name && serial_flags.is_explored) {
        jclass caller = uses_callers_loader ? stack_caller(env, "java/lang/Class") : NULL;
        if (caller)
            (*agent.jvmti)->GetClassLoader(agent.jvmti, caller, &loader);
        thread_mute(thread);
        thread->named_class = field_load_class(env, name, loader);
        thread_unmute(thread);
    }
    if (!(*env)->ExceptionCheck(env))
        agent.mode->use_class(thread, site_point(site));
    thread->named_class = NULL;
}

/* The program's initialisers are never muted, even if reflection or linking, which are, set them off. */
static void JNICALL class_init_begin(JNIEnv *env, jclass bridge, jint site)
{
    struct jvm_thread *thread = thread_current();

    if (thread && thread->offstage)
        offstage_note_initialiser(site_point(site).site);
    if (!thread || thread->offstage)
        return;
    thread->initialisers = memory_grow(thread->initialisers, &thread->initialiser_capacity,
                                       thread->initialiser_depth + 1, sizeof *thread->initialisers);
    thread->initialisers[thread->initialiser_depth++] =
        (struct initialiser){.outer_mutes = thread->state->muted};
    thread->state->muted = 0;
    agent.mode->event(thread, site_point(site), (struct subject){0});
}

static void JNICALL class_init_end(JNIEnv *env, jclass bridge, jint site)
{
    struct jvm_thread *thread = thread_current();

    if (!thread || thread->offstage || !thread->initialiser_depth)
        return;
    agent.mode->event(thread, site_point(site), (struct subject){0});
    thread->state->muted += thread->initialisers[--thread->initialiser_depth].outer_mutes;
}

static jlong JNICALL log_value(JNIEnv *env, jclass bridge, jlong state, jobject subject, jlong actual,
                               jint site)
{
    return agent.mode->value(thread_at(state), site_point(site), subject, actual);
}

static jlong clock_value(site_id site, int64_t actual)
{
    struct jvm_thread *thread = thread_active();

    return thread ? agent.mode->value(thread, site_point(site), NULL, actual) : actual;
}

static jlong JNICALL nano_time_at(JNIEnv *env, jclass bridge, jint site)
{
    return clock_value(site, clock_nanos(CLOCK_MONOTONIC));
}

static jlong JNICALL nano_time(JNIEnv *env, jclass bridge)
{
    return nano_time_at(env, bridge, SITE_NANO_TIME);
}

static jlong JNICALL wall_time_at(JNIEnv *env, jclass bridge, jint site)
{
    return clock_value(site, clock_nanos(CLOCK_REALTIME) / NANOS_PER_MILLI);
}

static jlong JNICALL wall_time(JNIEnv *env, jclass bridge)
{
    return wall_time_at(env, bridge, SITE_WALL_TIME);
}

static jint JNICALL jvm_hash(JNIEnv *env, jclass bridge, jobject object)
{
    return hotspot_hash(env, object);
}

static jint JNICALL log_hash(JNIEnv *env, jclass bridge, jlong state, jobject object, jint known)
{
    return agent.mode->hash(thread_at(state), object, known);
}

static jint JNICALL hash_while_muted(JNIEnv *env, jclass bridge, jobject object)
{
    return muted_hash(env, object);
}

static jlong JNICALL seed_while_muted(JNIEnv *env, jclass bridge, jlong actual)
{
    return thread_current() ? muted_seed(env) : actual ^ (jlong)agent.seed;
}

static void JNICALL on_shutdown(JNIEnv *env, jclass bridge, jobject self, jobject argument, jint site)
{
    thread_adopt(env, THREAD_SHUTDOWN);
}

static void JNICALL exiting(JNIEnv *env, jclass bridge, jint status, jboolean runs_hooks)
{
    /* Like output, it affects every other thread. */
    if (thread_active())
        agent.mode->event(thread_active(), site_point(SITE_IO), (struct subject){0});
    agent.mode->exiting(thread_current(), status, runs_hooks);
}

static void JNICALL escaped(JNIEnv *env, jclass bridge, jint site)
{
    if (agent.mode->escaped)
        agent.mode->escaped(env);
}

#define OBJECT "Ljava/lang/Object;"

static const JNINativeMethod NATIVES[] = {
    {"resolveSite", "(" OBJECT "I)V", resolve_site},
    {"serialEvent", "(J" OBJECT "IJJI)V", serial_event},
    {"plainAccess", "(J" OBJECT "IJJI)V", plain_access},
    {"methodEvent", "(J" OBJECT OBJECT "I)V", method_event},
    {"lockCall", "(J" OBJECT OBJECT "Z)V", lock_call},
    {"guardClass", "(JI)V", guard_class},
    {"checkOverflow", "(JI)V", check_overflow},
    {"guardName", "(JLjava/lang/String;" OBJECT "ZI)V", guard_name},
    {"classInitBegin", "(I)V", class_init_begin},
    {"classInitEnd", "(I)V", class_init_end},
    {"logValue", "(J" OBJECT "JI)J", log_value},
    {"nanoTime", "(I)J", nano_time_at},
    {"nanoTime", "()J", nano_time},
    {"wallTime", "(I)J", wall_time_at},
    {"wallTime", "()J", wall_time},
    {"jvmHash", "(" OBJECT ")I", jvm_hash},
    {"logHash", "(J" OBJECT "I)I", log_hash},
    {"mutedHash", "(" OBJECT ")I", hash_while_muted},
    {"mutedSeed", "(J)J", seed_while_muted},
    {"shutdown", "(" OBJECT OBJECT "I)V", on_shutdown},
    {"exiting", "(IZ)V", exiting},
    {"secureInput", "(" OBJECT ")V", secure_input},
    {"escaped", "(I)V", escaped},
    {"testMessage", "(" OBJECT OBJECT "I)V", test_hooks_message},
    {"timeLimit", "(" OBJECT OBJECT "I)V", test_hooks_time_limit},
    {"beginTurn", "(JI)Z", bridge_begin_turn},
    {"nap", "(JI)Z", bridge_nap},
};

void bridge_define(JNIEnv *env)
{
    DEFINE_EMBEDDED(env, SyncPointKeys, NULL, 0);
    DEFINE_EMBEDDED(env, SyncPointStripes, NULL, 0);
    offstage_define(env);
    DEFINE_EMBEDDED(env, SyncPointAdders, NULL, 0);
    references_define(env);
    virtual_threads_define(env);
    bridge_class =
        (*env)->NewGlobalRef(env, DEFINE_EMBEDDED(env, SyncPointRecorder, NATIVES, COUNT_OF(NATIVES)));
    (*env)->SetStaticLongField(env, bridge_class, (*env)->GetStaticFieldID(env, bridge_class, "seed", "J"),
                               (jlong)agent.seed);
}

/* Unsafe has this as a constant, whose type differs between JDKs. */
static jlong first_element_offset(JNIEnv *env)
{
    static const char NAME[] = "ARRAY_OBJECT_BASE_OFFSET";
    jclass unsafe = jni_class(env, "jdk/internal/misc/Unsafe");
    jfieldID wide = (*env)->GetStaticFieldID(env, unsafe, NAME, "J");

    if (!jni_clear_exception(env))
        return (*env)->GetStaticLongField(env, unsafe, wide);
    return (*env)->GetStaticIntField(env, unsafe, (*env)->GetStaticFieldID(env, unsafe, NAME, "I"));
}

void bridge_start(JNIEnv *env, void *order)
{
    jmethodID start = jni_static_method(env, bridge_class, "start", "(JJJJ)V");
    void *sites = sites_start(env, bridge_class);

    if (!sites)
        return;
    (*env)->CallStaticVoidMethod(env, bridge_class, start, (jlong)(uintptr_t)sites,
                                 (jlong)(uintptr_t)&serial_flags, (jlong)(uintptr_t)order,
                                 first_element_offset(env));
    if (!(*env)->ExceptionCheck(env))
        references_start(env);
    if ((*env)->ExceptionCheck(env)) {
        (*env)->ExceptionDescribe(env);
        agent_fail("this JVM is not supported: reweave's bridge class could not start");
    }
}
