#include "agent/exploration.h"

#include "agent/bridge.h"
#include "agent/class_init.h"
#include "agent/hotspot.h"
#include "agent/io_hooks.h"
#include "agent/jni_util.h"
#include "agent/launch.h"
#include "agent/lock_places.h"
#include "agent/once.h"
#include "agent/racing.h"
#include "agent/sites.h"
#include "agent/stack.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/tasks.h"
#include "replayer/spin.h"
#include "replayer/stall.h"
#include "replayer/token.h"
#include "schedules/record.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define WATCH_NANOS (10 * NANOS_PER_MILLI)

/* The JVM numbers its own threads from 1, and muted code's are far above. */
enum {
    FIRST_THREAD_ID = 1000
};

/* Between them, these take up the 31 bits of a hash. */
enum {
    HASH_SERIES = 1 << 12,
    HASHES_PER_SERIES = 1 << 19
};

struct exploration exploration;

static pthread_mutex_t hint_lock = PTHREAD_MUTEX_INITIALIZER;
static jthrowable unwinding_error;
static uint64_t draws;
static int64_t next_thread_id;
static uint32_t hash_base;
static uint32_t hashes_given[HASH_SERIES];
static _Atomic int64_t schedule_began_at;

/* Beginning and ending */

static void turn(struct thread_state *thread, struct point point)
{
    if (exploration.is_once)
        once_turn(thread, point);
}

static void standstill(enum outcome outcome)
{
    if (exploration.is_once && exploration.has_ignored_cleanup)
        exploration_exit(
            OUTCOME_ERROR,
            "the program may be waiting for a finalizer or a Cleaner, which do not run while exploring");
    exploration_fail(outcome, 0, 0, outcome_name(outcome));
    if (exploration.is_once)
        once_end();
}

static void stuck(void)
{
    exploration.result->schedules += !exploration.result->is_shrinking;
    exploration.result->ending = SEARCH_NEEDS_NEW_JVM;
    exploration_exit(exploration.hint.outcome, exploration.failure.description);
}

static const struct scheduler_host HOST = {turn, standstill, stuck, io_hooks_talk_to_outside};

void exploration_load(void)
{
    const struct search_request *request = &agent.status->request;
    struct error error;

    exploration.request = request;
    exploration.result = &agent.status->result;
    exploration.is_once = request->goal == GOAL_ONCE || request->goal == GOAL_CONFIRM;
    serial_flags.is_explored = true;
    exploration.noter = plan_noter_new();
    exploration.scheduler =
        scheduler_new(&HOST, (struct scheduler_limits){(int64_t)request->jump_milliseconds * NANOS_PER_MILLI,
                                                       request->spurious_wakeups});
    if (agent.options.hint && !hint_read(&exploration.hint, agent.options.hint, &error))
        agent_fail("%s", error.message);
    for (size_t i = 0; i < exploration.hint.racing_count; i++)
        site_set_racing(exploration.hint.racing[i]);

    bool has_plan = exploration.hint.outcome != OUTCOME_PASS && request->goal != GOAL_SEARCH &&
                    request->goal != GOAL_ONCE;
    agent.seed = has_plan ? exploration.hint.seed
                          : random_mix(request->seed, (uint64_t)request->shard << 32 | request->job);
    if (!has_plan)
        plan_clear(&exploration.hint.plan);
    exploration.hint.outcome = OUTCOME_PASS;
    agent.defers_main = !exploration.is_once;
    agent.rewriting.serial = true;
    agent.rewriting.watch = true;
    agent.rewriting.resettable = !exploration.is_once;
    launch_set_patterns(&agent.options.include, &agent.options.exclude, &agent.options.fields);
}

static void report_blocked_holder(const struct jvm_thread *holder)
{
    JNIEnv *env = thread_attach();

    if (!env || !holder)
        exploration_exit(OUTCOME_ERROR, "a thread that was started never began to run");
    exploration_exit(OUTCOME_ERROR,
                     memory_format("thread \"%s\" is blocked where reweave cannot control it\n%s",
                                   thread_name(env, holder->object), stack_text(env, holder->object)));
}

/* A search that has found a failure ends by itself, once it has shrunk that. */
static bool is_about_to_report(void)
{
    return exploration.result->is_shrinking ||
           (!exploration.is_once && exploration.hint.outcome != OUTCOME_PASS);
}

static void *watch(void *unused)
{
    struct stall stall = {0};

    (void)unused;
    while (!exploration.request->stop || is_about_to_report()) {
        clock_sleep(WATCH_NANOS);
        agent.status->heartbeat++;

        const struct thread_state *holder =
            exploration.is_running ? scheduler_holder(exploration.scheduler) : NULL;
        if (!holder)
            continue;
        stall_observe(&stall, scheduler_position(exploration.scheduler),
                      scheduler_holder_kernel_id(exploration.scheduler));
        if (stall_is_blocked(&stall))
            report_blocked_holder(holder->jvm);
    }
    if (exploration.is_running)
        exploration.result->unfinished_milliseconds =
            (clock_nanos(CLOCK_MONOTONIC) - schedule_began_at) / NANOS_PER_MILLI;
    exploration_exit(exploration.hint.outcome, exploration.failure.description);
}

void exploration_start(JNIEnv *env)
{
    jclass error = jni_class(env, "java/lang/Error");
    /* With neither a stack trace nor a list of suppressed exceptions, one object serves every throw. */
    jobject thrown = (*env)->NewObject(
        env, error, jni_method(env, error, "<init>", "(Ljava/lang/String;Ljava/lang/Throwable;ZZ)V"),
        (*env)->NewStringUTF(env, "reweave is ending this schedule"), NULL, JNI_FALSE, JNI_FALSE);

    unwinding_error = (*env)->NewGlobalRef(env, thrown);
    class_init_start(env);
    task_start("reweave watch", watch, NULL);
    token_pin((int)exploration.request->core);
}

struct strategy_options exploration_strategy_options(void)
{
    const struct search_request *request = exploration.request;

    return (struct strategy_options){request->seed, request->job, request->shard, request->max_preemptions,
                                     lock_places_steering(&request->hunches)};
}

struct strategy *exploration_new_strategy(void)
{
    struct strategy_options options = exploration_strategy_options();
    struct error error;
    const struct strategy_type *type = strategy_find(exploration.request->strategy, &error);

    if (!type)
        agent_fail("%s", error.message);
    return type->create(&options);
}

void exploration_begin(struct chooser *chooser, uint64_t seed, bool detects_races)
{
    agent.seed = (seed & ~(uint64_t)UINT32_MAX) | (uint32_t)agent.seed;
    draws = 0;
    next_thread_id = FIRST_THREAD_ID;
    hash_base = (uint32_t)exploration_draw();
    memset(hashes_given, 0, sizeof hashes_given);
    exploration.failure = (struct failure){0};
    serial_flags.epoch++;
    scheduler_start(exploration.scheduler, plan_noter_begin(exploration.noter, chooser),
                    racing_begin(detects_races));
    schedule_began_at = clock_nanos(CLOCK_MONOTONIC);
    exploration.is_running = true;
}

bool exploration_fail(enum outcome outcome, uint64_t kind, uint64_t place, const char *description)
{
    struct failure *failure = &exploration.failure;

    if (failure->outcome != OUTCOME_PASS || scheduler_is_unwinding(exploration.scheduler))
        return false;
    *failure = (struct failure){outcome, kind, place, ""};
    snprintf(failure->description, sizeof failure->description, "%s", description);
    /* The hint is complete from here on, in case this schedule's threads will not unwind. */
    if (!exploration.result->is_shrinking && exploration.request->goal != GOAL_SHRINK) {
        pthread_mutex_lock(&hint_lock);
        exploration.hint.outcome = outcome;
        exploration.hint.seed = agent.seed;
        if (!exploration.is_once)
            plan_copy(&exploration.hint.plan, plan_noter_plan(exploration.noter));
        pthread_mutex_unlock(&hint_lock);
    }
    return true;
}

void exploration_add_racing(uint32_t site)
{
    pthread_mutex_lock(&hint_lock);
    if (!site_is_racing(site))
        hint_add_racing(&exploration.hint, site);
    pthread_mutex_unlock(&hint_lock);
    site_set_racing(site);
}

void exploration_conclude(enum outcome outcome, const char *message)
{
    struct error error;

    pthread_mutex_lock(&hint_lock);
    racing_add_found(&exploration.hint);
    if (agent.options.found && !hint_write(&exploration.hint, agent.options.found, &error))
        agent_fail("%s", error.message);
    pthread_mutex_unlock(&hint_lock);
    agent_conclude(outcome, outcome == OUTCOME_PASS ? "" : message);
}

void exploration_exit(enum outcome outcome, const char *message)
{
    exploration_conclude(outcome, message);
    _exit(outcome_exit_status(outcome));
}

/* Values */

uint64_t exploration_draw(void)
{
    return random_mix(agent.seed, draws++);
}

int64_t exploration_thread_id(void)
{
    return next_thread_id++;
}

/* A permutation of the 31-bit numbers, so that no two objects of a schedule get the same hash. */
static jint scramble(uint32_t count)
{
    enum {
        ODD = 0x2c1b3c6d,
        HALF = 15
    };
    uint32_t mixed = count * ODD & INT32_MAX;

    mixed = (mixed ^ mixed >> HALF) * ODD & INT32_MAX;
    return (jint)(mixed ^ mixed >> HALF);
}

/*
 * Objects are counted by class. How many others need a hash depends on what the JVM has cached and on whether
 * races are being detected, and must not change the order of the program's own objects in its hash tables.
 */
jint exploration_hash(JNIEnv *env, jobject object, jint known)
{
    uint32_t series = serial_flags.hash_series % HASH_SERIES;

    serial_flags.hash_series = 0;
    if (known)
        return known;
    for (uint32_t tried = 0; hashes_given[series] >= HASHES_PER_SERIES && tried < HASH_SERIES; tried++)
        series = (series + 1) % HASH_SERIES;
    uint32_t first = hash_base + series * HASHES_PER_SERIES;

    hashes_given[series] += !scramble(first + hashes_given[series]);
    jint offer = scramble(first + hashes_given[series]);
    jint hash = hotspot_offer_hash(env, object, offer);

    hashes_given[series] += hash == offer;
    return hash;
}

uint64_t exploration_locate(JNIEnv *env, struct subject subject)
{
    if (subject.object)
        subject.hash = exploration_hash(env, subject.object, subject.hash);
    return subject_location(subject);
}

/* Steps */

void exploration_throw(struct jvm_thread *thread)
{
    /* The JVM never again initialises a class whose initialiser has thrown. */
    exploration.is_spoiled |= class_init_is_real(thread);
    (*thread->env)->Throw(thread->env, unwinding_error);
}

void exploration_refuse_cleanup(JNIEnv *env)
{
    exploration.has_ignored_cleanup = true;
    (*env)->Throw(env, unwinding_error);
}

bool exploration_step(struct jvm_thread *thread, struct point point, uint64_t location)
{
    bool goes_on = scheduler_step(exploration.scheduler, thread->state, point, location);

    racing_after_step(lull_wants_contents(scheduler_lull(exploration.scheduler)));
    if (!goes_on)
        exploration_throw(thread);
    return goes_on;
}

void exploration_count(struct jvm_thread *thread, struct point point)
{
    if (exploration.is_once)
        once_count(thread->state, point, site_kind_is_optional(point.site->kind) ? &(int64_t){0} : NULL);
}

void exploration_count_value(struct jvm_thread *thread, struct point point, int64_t value)
{
    int64_t usual;

    if (exploration.is_once)
        once_count(thread->state, point, point_usual_value(point, &usual) && usual == value ? NULL : &value);
}
