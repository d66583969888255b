/* Replay: makes each event wait for the follower, and gives the program the schedule's values. */
#include "agent/blocked.h"
#include "agent/hotspot.h"
#include "agent/jni_util.h"
#include "agent/launch.h"
#include "agent/mode.h"
#include "agent/sites.h"
#include "agent/stack.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/table.h"
#include "common/tasks.h"
#include "replayer/follower.h"
#include "replayer/token.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define WATCH_NANOS (4 * NANOS_PER_MILLI)

enum {
    CHANGED_CLASSES_SHOWN = 10,
    OUTPUT_SHOWN = 200
};

static struct schedule_reader *reader;
static const struct manifest *manifest;
static struct follower *follower;
static atomic_bool is_controlled = true;

/* The recorded classes, by the hash of their names and by that of their names and bytes. */
static struct table class_names;
static struct table class_versions;

static uint64_t class_key(const char *name, uint64_t version)
{
    return XXH3_64bits_withSeed(name, strlen(name), version);
}

static void load(void)
{
    struct error error;

    reader = schedule_open(agent.options.in, &error);
    if (!reader)
        agent_fail("%s", error.message);
    manifest = schedule_manifest(reader);
    agent.seed = manifest->seed;
    agent.rewriting.serial = true;
    launch_set_patterns(&manifest->include, &manifest->exclude, &manifest->fields);
    hotspot_set_processors(manifest->processors);
    for (struct manifest_class *class = manifest->classes; class < manifest->classes + manifest->class_count;
         class ++) {
        table_put(&class_names, class_key(class->name, 0), class);
        table_put(&class_versions, class_key(class->name, class->hash), class);
    }
}

/* What the follower needs */

static JNIEnv *current_env(void)
{
    struct jvm_thread *thread = thread_current();

    thread_mute(thread);
    return thread ? thread->env : thread_attach();
}

static void note_totals(void)
{
    if (agent.status) {
        agent.status->events = follower_events(follower);
        agent.status->switches = follower_switches(follower);
    }
}

static bool ends_at_a_standstill(void)
{
    return manifest->outcome == OUTCOME_DEADLOCK || manifest->outcome == OUTCOME_LIVELOCK;
}

static void stranded(struct thread_state *state)
{
    if (ends_at_a_standstill())
        blocked_remember(state->jvm);
}

static void followed(void)
{
    note_totals();
    if (ends_at_a_standstill())
        agent_exit(manifest->outcome, blocked_report(current_env()));
    if (manifest->cut_short)
        agent_exit(OUTCOME_PASS, "");
}

static void diverged(struct thread_state *state, const char *message)
{
    struct jvm_thread *thread = state->jvm;
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    note_totals();
    if (!out)
        agent_exit(OUTCOME_DIVERGED, message);
    fputs(message, out);
    JNIEnv *env = current_env();
    if (env && thread)
        stack_print(env, thread->object, out);
    fclose(out);
    agent_exit(OUTCOME_DIVERGED, text);
}

static void failed(const char *message)
{
    agent_fail("%s", message);
}

static const struct follower_host HOST = {stranded, followed, diverged, failed};

/* The mode */

static void *watch(void *unused)
{
    (void)unused;
    for (;;) {
        clock_sleep(WATCH_NANOS);
        follower_watch(follower, agent.options.debug);
        if (agent.status)
            agent.status->heartbeat++;
    }
    return NULL;
}

static void *start(JNIEnv *env)
{
    (void)env;
    follower = follower_new(reader, &HOST);
    task_start("reweave watch", watch, NULL);
    token_pin();
    return NULL;
}

/* Daemon threads may have turns left. */
static void stop(void)
{
    if (!is_controlled)
        return;
    follower_await_end(follower);
    agent_conclude(OUTCOME_PASS, "");
}

static void site_used(struct point point)
{
    (void)point;
}

static void class_loaded(const char *name, uint64_t hash)
{
    static atomic_int changed;

    if (table_get(&class_names, class_key(name, 0)) && !table_get(&class_versions, class_key(name, hash)) &&
        changed++ < CHANGED_CLASSES_SHOWN) {
        char *dotted = class_name_to_dotted(memory_string(name));
        agent_remark("class %s has changed since the schedule was made", dotted);
        free(dotted);
    }
}

static void lost_control(const char *reason)
{
    is_controlled = false;
    agent_exit(OUTCOME_ERROR, reason);
}

static struct thread_state *adopt(uint32_t index)
{
    return follower_thread(follower, index);
}

static struct thread_state *spawn(struct jvm_thread *parent, const char *name)
{
    (void)name;
    return follower_start(follower, parent->state, site_point(SITE_THREAD_START));
}

static void event(struct jvm_thread *thread, struct point point, jobject subject, int64_t offset)
{
    (void)offset;
    thread->point = point;
    thread->subject = subject;
    follower_event(follower, thread->state, point);
    thread->point = (struct point){0};
    thread->subject = NULL;
}

static void begin(struct jvm_thread *thread)
{
    follower_begin(follower, thread->state);
    event(thread, site_point(SITE_THREAD_BEGIN), NULL, 0);
}

static void end(struct jvm_thread *thread)
{
    event(thread, site_point(SITE_THREAD_END), NULL, 0);
    thread->state->jvm = NULL;
    follower_end(follower, thread->state);
}

static int64_t value(struct jvm_thread *thread, struct point point, jobject subject, int64_t actual)
{
    enum {
        THREAD_STATES = 6
    };
    int64_t recorded = follower_value(follower, thread->state, point);

    (void)subject;
    (void)actual;
    if (point.site->kind == SITE_THREAD_STATE && (uint64_t)recorded >= THREAD_STATES)
        agent_fail("the schedule holds a thread state that does not exist");
    return recorded;
}

/* The object gets the recorded hash too, if it has none yet, so that muted code sees the same. */
static jint hash(struct jvm_thread *thread, jobject object, jint known)
{
    jint recorded = (jint)follower_value(follower, thread->state, site_point(SITE_IDENTITY_HASH));

    if (!known)
        hotspot_offer_hash(thread->env, object, recorded);
    return recorded;
}

static void output(struct jvm_thread *thread, const char *bytes, size_t size)
{
    char seen[OUTPUT_SHOWN];
    const char *newline = memchr(bytes, '\n', size);
    size_t shown = newline ? (size_t)(newline - bytes) : size;

    snprintf(seen, sizeof seen, "the output \"%.*s\"", (int)(shown < sizeof seen ? shown : sizeof seen),
             bytes);
    follower_check(follower, thread->state, site_point(SITE_OUTPUT), schedule_text_hash(bytes, size), seen);
}

static void uncaught(struct jvm_thread *thread, struct point point, const char *class_name,
                     const char *description)
{
    follower_check(follower, thread->state, point, schedule_text_hash(class_name, strlen(class_name)),
                   description);
}

/* Muted code may return early from a wait or a park, like any other, and looks again. */
static void block_muted(struct jvm_thread *thread, const struct blocking *blocking)
{
    if (!follower_turn_is_over(thread->state)) {
        blocking->call(thread->env, blocking);
        return;
    }
    unsigned entries = blocking->subject ? hotspot_release_monitor(thread->env, blocking->subject) : 0;
    follower_offer_turn(follower, thread->state);
    hotspot_retake_monitor(thread->env, blocking->subject, entries);
}

static void block(struct jvm_thread *thread, const struct blocking *blocking)
{
    JNIEnv *env = thread->env;

    if (thread->state->muted) {
        block_muted(thread, blocking);
        return;
    }
    event(thread, site_point(blocking->kind), blocking->subject, 0);

    unsigned entries = blocking->subject ? hotspot_release_monitor(env, blocking->subject) : 0;
    thread->point = site_point(blocking->kind);
    thread->subject = blocking->subject;
    bool interrupted = follower_value(follower, thread->state, site_point(SITE_WAKE));
    thread->point = (struct point){0};
    thread->subject = NULL;
    hotspot_retake_monitor(env, blocking->subject, entries);

    if (interrupted) {
        /* The real call throws the real exception at once. */
        thread_set_interrupted(thread);
        thread_mute(thread);
        blocking->call(env, blocking);
        thread_unmute(thread);
    }
}

static void await_input(struct jvm_thread *thread)
{
    if (follower_turn_is_over(thread->state))
        follower_offer_turn(follower, thread->state);
}

static void use_class(struct jvm_thread *thread, struct point point)
{
    thread->point = point;
    follower_offer_turn(follower, thread->state);
    thread->point = (struct point){0};
}

const struct mode replay_mode = {
    .load = load,
    .start = start,
    .stop = stop,
    .site_used = site_used,
    .class_loaded = class_loaded,
    .lost_control = lost_control,
    .adopt = adopt,
    .spawn = spawn,
    .begin = begin,
    .end = end,
    .event = event,
    .value = value,
    .hash = hash,
    .output = output,
    .uncaught = uncaught,
    .block = block,
    .await_input = await_input,
    .use_class = use_class,
};
