/* Exploring: turns the program's events into steps of the serial scheduler, and gives it their values. */
#include "agent/class_init.h"
#include "agent/collector.h"
#include "agent/common_pool.h"
#include "agent/exploration.h"
#include "agent/harness.h"
#include "agent/hotspot.h"
#include "agent/jni_util.h"
#include "agent/once.h"
#include "agent/racing.h"
#include "agent/search.h"
#include "agent/sites.h"
#include "agent/stack.h"
#include "common/clock.h"
#include "common/memory.h"
#include "schedules/manifest.h"
#include "schedules/record.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The virtual clock starts within a day of this, 1 January 2030. */
enum {
    EPOCH_SECONDS = 1893456000,
    DAY_SECONDS = 86400
};

/* The location of all input and output. */
#define FILES_LOCATION (UINT64_C(1) << 63)

/* That of the clock, and of the other sources of values. */
#define VALUES_LOCATION (FILES_LOCATION + 1)

static jmethodID is_daemon;
static jclass thread_class;

/* Under GOAL_ONCE, the thread whose end is the schedule's, because it has failed or is ending the JVM. */
static struct jvm_thread *last_thread;

static void load(void)
{
    exploration_load();
    if (exploration.is_once)
        once_load();
    else
        search_load();
}

static void *start(JNIEnv *env)
{
    thread_class = (*env)->NewGlobalRef(env, jni_class(env, "java/lang/Thread"));
    is_daemon = jni_method(env, thread_class, "isDaemon", "()Z");
    exploration_start(env);
    if (exploration.is_once)
        once_start();
    else
        harness_take_over(env, search_run);
    return NULL;
}

static void stop(void)
{
    if (exploration.is_once)
        once_stop();
}

static void site_used(struct point point)
{
    if (exploration.is_once)
        once_add_site(point);
}

static void class_loaded(const char *name, uint64_t hash, const char *outline)
{
    if (exploration.is_once)
        once_add_class(name, hash, outline);
}

static _Noreturn void report_escape(JNIEnv *env, const char *deed)
{
    jthread thread;

    (*agent.jvmti)->GetCurrentThread(agent.jvmti, &thread);
    exploration_exit(OUTCOME_ERROR, memory_format("thread \"%s\" is outside reweave's control, and %s\n%s",
                                                  thread_name(env, thread), deed, stack_text(env, thread)));
}

/* Java does not promise to run finalizers or cleaning actions, and their threads swallow exceptions. */
static void escaped(JNIEnv *env)
{
    if (collector_owns_current_thread(env))
        exploration_refuse_cleanup(env);
    else if (exploration.is_running)
        report_escape(env, "runs the program's code");
}

static void exiting(struct jvm_thread *thread, int status, bool runs_hooks)
{
    if (!thread && exploration.is_running)
        exploration_exit(OUTCOME_ERROR,
                         "the JVM was told to shut down from outside the program, as by a signal");
    if (!thread)
        return;
    if (exploration.is_once) {
        last_thread = runs_hooks ? last_thread : thread;
        return;
    }

    char description[32];
    snprintf(description, sizeof description, "exit status %d", status & UINT8_MAX);
    if (runs_hooks && !scheduler_is_unwinding(exploration.scheduler)) {
        harness_run_shutdown_hooks(thread);
        exploration_step(thread, site_point(SITE_IO), FILES_LOCATION);
    }
    if (status & UINT8_MAX)
        exploration_fail(OUTCOME_EXIT, status & UINT8_MAX, 0, description);
    scheduler_unwind(exploration.scheduler);
    exploration_throw(thread);
}

/* A test that stays well within its limit must not be failed by the scheduler's own delays. */
static void time_limit(int64_t nanos)
{
    enum {
        SHARE = 10
    };

    scheduler_limit_jumps(exploration.scheduler, nanos / SHARE);
}

/* Threads */

static struct thread_state *adopt(uint32_t index)
{
    return scheduler_first_thread(exploration.scheduler, index);
}

/* The JDK keeps these threads' pools in static fields, which no schedule resets. */
static const char *const RESIDENTS[] = {"ForkJoinPool.commonPool-",
                                        "CompletableFutureDelayScheduler",
                                        "process reaper",
                                        "Keep-Alive-",
                                        "Read-Poller",
                                        "Write-Poller",
                                        "MasterPoller",
                                        NULL};

/* With these, frameworks time a test. They do not make it concurrent. */
static const char *const TIMEKEEPERS[] = {"junit-jupiter-timeout-watcher",
                                          "junit-timeout-thread-",
                                          "Time-limited test",
                                          "TestNGInvoker-",
                                          "TestNG-method=",
                                          NULL};

static struct thread_state *spawn(struct jvm_thread *parent, jthread object)
{
    JNIEnv *env = parent->env;
    struct point point = site_point(SITE_THREAD_START);

    if (!exploration_step(parent, point, exploration_locate(env, (struct subject){.object = object})))
        return NULL;
    thread_mute(parent);
    struct thread_traits traits = {.is_daemon = (*env)->CallBooleanMethod(env, object, is_daemon)};
    thread_unmute(parent);
    if ((*env)->ExceptionCheck(env))
        return NULL;

    char *name = thread_name(env, object);
    traits.is_resident = thread_name_is_among(name, RESIDENTS);
    exploration.has_had_threads |= !thread_name_is_among(name, TIMEKEEPERS);
    traits.is_expendable = common_pool_note_thread(env, name);
    struct thread_state *child = scheduler_spawn(exploration.scheduler, parent->state, traits);
    if (exploration.is_once)
        once_add_thread(child, parent->state->index, name);
    free(name);
    exploration_count_value(parent, point, child->index);
    racing_after_step(false);
    return child;
}

static void cancel(struct thread_state *child)
{
    scheduler_cancel(exploration.scheduler, child);
}

static void begin(struct jvm_thread *thread)
{
    scheduler_begin(exploration.scheduler, thread->state);
    thread->identity = exploration_locate(thread->env, (struct subject){.object = thread->object});
    exploration_count(thread, site_point(SITE_THREAD_BEGIN));
}

static void end(struct jvm_thread *thread)
{
    struct point point = site_point(SITE_THREAD_END);

    exploration_step(thread, point, thread->identity);
    exploration_count(thread, point);
    if (thread == last_thread && exploration.failure.outcome != OUTCOME_PASS)
        once_end();
    if (thread == last_thread || thread->state->index == THREAD_SHUTDOWN)
        return;
    thread_mark_ended(thread);
    thread->state->jvm = NULL;
    scheduler_end(exploration.scheduler, thread->state);
}

/* Events */

static void event(struct jvm_thread *thread, struct point point, struct subject subject)
{
    enum site_kind kind = point.site->kind;
    uint64_t location = kind == SITE_IO ? FILES_LOCATION : exploration_locate(thread->env, subject);

    if (kind == SITE_CLASS_INIT_BEGIN)
        class_init_entering(thread, point);
    racing_note_content(point, location, subject);
    if (exploration_step(thread, point, location))
        exploration_count(thread, point);
    if (kind == SITE_CLASS_INIT_END)
        class_init_leaving(thread);
}

static int64_t wall_nanos(void)
{
    int64_t start = EPOCH_SECONDS + (uint32_t)agent.seed % DAY_SECONDS;

    return start * NANOS_PER_SECOND + scheduler_clock(exploration.scheduler);
}

/* The harness's thread plays the main thread first, and then the shutdown thread. */
static bool has_ended(const struct thread_state *state)
{
    return state == &thread_ended ||
           (state->index == THREAD_SHUTDOWN && !exploration.is_once && state != thread_current()->state);
}

/* Thread.interrupted() has no subject, and clears the flag. */
static bool interrupt_flag(struct jvm_thread *thread, jthread subject)
{
    bool is_set = thread_is_interrupted(thread->env, subject ? subject : thread->object);

    if (!subject)
        thread_set_interrupted(thread, false);
    return is_set;
}

static int64_t thread_status(JNIEnv *env, enum site_kind kind, jthread subject, int64_t actual)
{
    enum {
        TERMINATED = 5
    };
    const struct thread_state *state = thread_state_of(env, subject);

    if (!state)
        return actual;
    if (kind == SITE_THREAD_STATE)
        return has_ended(state) ? TERMINATED : scheduler_thread_state(exploration.scheduler, state);
    return has_ended(state) == (kind == SITE_THREAD_ENDED);
}

static int64_t choose_value(struct jvm_thread *thread, enum site_kind kind, jobject subject, int64_t actual)
{
    switch (kind) {
    case SITE_NANO_TIME:
        return scheduler_clock(exploration.scheduler);
    case SITE_WALL_TIME:
        return wall_nanos() / NANOS_PER_MILLI;
    case SITE_WALL_NANOS:
        return wall_nanos();
    case SITE_RANDOM_SEED:
    case SITE_SECURE_RANDOM:
        return (int64_t)exploration_draw();
    case SITE_THREAD_ID:
        return exploration_thread_id();
    case SITE_THREAD_COUNT:
        return (int64_t)scheduler_live_threads(exploration.scheduler);
    case SITE_INTERRUPT_FLAG:
        return interrupt_flag(thread, subject);
    case SITE_THREAD_ALIVE:
    case SITE_THREAD_ENDED:
    case SITE_THREAD_STATE:
        return thread_status(thread->env, kind, subject, actual);
    default:
        return actual;
    }
}

static uint64_t location_of_value(struct jvm_thread *thread, enum site_kind kind, jobject subject)
{
    if (subject)
        return exploration_locate(thread->env, (struct subject){.object = subject});
    if (kind == SITE_INTERRUPT_FLAG)
        return thread->identity;
    /* The order in which threads draw values seldom matters, but a claim must cover it. */
    return exploration.is_exhaustive ? VALUES_LOCATION : 0;
}

static int64_t value(struct jvm_thread *thread, struct point point, jobject subject, int64_t actual)
{
    enum site_kind kind = point.site->kind;
    uint64_t location = location_of_value(thread, kind, subject);

    /* The JDK has read and cleared the flag already, but that is to happen when the step is chosen. */
    if (kind == SITE_INTERRUPT_FLAG && !subject && actual)
        thread_set_interrupted(thread, true);
    if (!exploration_step(thread, point, location))
        return actual;
    int64_t chosen = choose_value(thread, kind, subject, actual);
    exploration_count_value(thread, point, chosen);
    return chosen;
}

static jint hash(struct jvm_thread *thread, jobject object, jint known)
{
    return (jint)value(thread, site_point(SITE_IDENTITY_HASH), NULL,
                       exploration_hash(thread->env, object, known));
}

static void output(struct jvm_thread *thread, const char *bytes, size_t size)
{
    value(thread, site_point(SITE_OUTPUT), NULL, schedule_text_hash(bytes, size));
}

static bool secure_seed(struct jvm_thread *thread, struct point point, int64_t *seed)
{
    *seed = value(thread, point, NULL, 0);
    return true;
}

static void uncaught(struct jvm_thread *thread, struct point point, const struct uncaught *uncaught)
{
    int64_t kind = schedule_text_hash(uncaught->class_name, strlen(uncaught->class_name));

    value(thread, point, NULL, kind);
    if ((*thread->env)->ExceptionCheck(thread->env))
        return;

    bool is_first = exploration_fail(OUTCOME_EXCEPTION, kind, harness_place_of(thread, uncaught->exception),
                                     uncaught->description);
    if (!exploration.is_once) {
        scheduler_unwind(exploration.scheduler);
        exploration_throw(thread);
        return;
    }
    /* The schedule goes on until this thread has reported the exception. */
    once_add_exception(thread->state, uncaught->description);
    if (is_first) {
        last_thread = thread;
        scheduler_hold_on(thread->state, 1);
    }
}

/* Blocking */

/* Only a wait that the program makes itself, and no lock's or join's, could mind waking for nothing. */
static bool may_wake_spuriously(struct jvm_thread *thread, const struct blocking *blocking)
{
    JNIEnv *env = thread->env;

    if (thread->state->muted || blocking->kind == SITE_SLEEP)
        return false;
    if (blocking->kind == SITE_WAIT)
        return !(*env)->IsInstanceOf(env, blocking->subject, thread_class);
    return !thread_park_blocker(env, thread->object);
}

static void block(struct jvm_thread *thread, const struct blocking *blocking)
{
    JNIEnv *env = thread->env;
    bool counts = !thread->state->muted;
    struct scheduler_wait wait = {
        .kind = blocking->kind,
        .point = site_point(counts ? SITE_WAKE : SITE_PAUSE),
        .location = blocking->subject ? exploration_locate(env, (struct subject){.object = blocking->subject})
                                      : thread->identity,
        .nanos = blocking->nanos,
        .interrupt_location = thread->identity,
        .may_wake_spuriously = may_wake_spuriously(thread, blocking),
    };

    if (counts) {
        if (!exploration_step(thread, site_point(blocking->kind), wait.location))
            return;
        exploration_count(thread, site_point(blocking->kind));
    }
    if (blocking->absolute) {
        int64_t now = counts ? wall_nanos() : clock_nanos(CLOCK_REALTIME);
        wait.nanos = blocking->nanos > now ? blocking->nanos - now : 0;
    }
    wait.is_interrupted = thread_is_interrupted(env, thread->object);

    unsigned entries = blocking->subject ? hotspot_release_monitor(env, blocking->subject) : 0;
    enum wake_reason reason = scheduler_wait(exploration.scheduler, thread->state, &wait);
    exploration_count_value(thread, wait.point, reason == WAKE_INTERRUPTED);
    hotspot_retake_monitor(env, blocking->subject, entries);

    if (reason == WAKE_TO_UNWIND)
        exploration_throw(thread);
    else if (reason == WAKE_INTERRUPTED)
        blocking_throw(thread, blocking);
}

static void woke(JNIEnv *env, enum site_kind kind, jobject target)
{
    struct jvm_thread *thread = thread_current();

    if (kind == SITE_NOTIFY || kind == SITE_NOTIFY_ALL) {
        if (thread && thread->state->muted)
            scheduler_notify(exploration.scheduler,
                             exploration_locate(env, (struct subject){.object = target}), true);
        return;
    }

    struct thread_state *state = thread_state_of(env, target);
    if (!state || state == &thread_ended || !exploration.is_running)
        return;
    /* The target goes on when its time is up, or at the next System.gc(). */
    if (!thread && collector_owns_current_thread(env)) {
        exploration.has_ignored_cleanup = true;
        return;
    }
    if (!thread)
        report_escape(env, "has woken one that is not");
    if (kind == SITE_UNPARK)
        scheduler_unpark(exploration.scheduler, state);
    else
        scheduler_interrupt(exploration.scheduler, state);
}

static void collected(void)
{
    scheduler_wake_muted(exploration.scheduler);
}

static void contended(struct jvm_thread *thread, jobject monitor)
{
    uint64_t location = exploration_locate(thread->env, (struct subject){.object = monitor});
    struct scheduler_wait wait = {SITE_MONITOR_ENTER, site_point(SITE_PAUSE), location, .nanos = -1};

    if (scheduler_is_locked(exploration.scheduler, thread->state, location)) {
        scheduler_wait(exploration.scheduler, thread->state, &wait);
        exploration_count(thread, wait.point);
    }
}

static bool never_waits(int file)
{
    struct stat status;

    return fstat(file, &status) != 0 || S_ISREG(status.st_mode) || S_ISCHR(status.st_mode) ||
           S_ISDIR(status.st_mode);
}

static enum file_verdict await_files(struct jvm_thread *thread, const struct file_wait *files)
{
    int file = files->count ? files->files->fd : -1;
    struct scheduler_wait wait = {
        SITE_INPUT,
        site_point(files->kind),
        FILES_LOCATION,
        files->millis * NANOS_PER_MILLI,
        .files = files->files,
        .file_count = files->count,
    };

    if (files->is_transfer && never_waits(file))
        return FILE_CALL_AS_IS;
    if (files->is_transfer && fcntl(file, F_GETFL) & O_NONBLOCK) {
        if (files->kind != SITE_INPUT)
            return FILE_CALL_AS_IS;
        wait.nanos = 0;
    }
    if (scheduler_wait(exploration.scheduler, thread->state, &wait) == WAKE_TO_UNWIND)
        return FILE_ABANDONED;

    bool expired = poll(files->files, files->count, 0) == 0;
    exploration_count_value(thread, wait.point, expired);
    return expired ? FILE_EXPIRED : FILE_READY;
}

/* A replay takes the input at this event, so no other thread may run between the two. */
static int64_t receive(struct jvm_thread *thread, const struct reception *reception)
{
    int64_t result = reception->call(reception);

    scheduler_hold_on(thread->state, 1);
    value(thread, site_point(SITE_RECEIVED), NULL, result);
    scheduler_hold_on(thread->state, -1);
    return result;
}

const struct mode explore_mode = {
    .load = load,
    .start = start,
    .stop = stop,
    .site_used = site_used,
    .class_loaded = class_loaded,
    .exiting = exiting,
    .escaped = escaped,
    .time_limit = time_limit,
    .adopt = adopt,
    .spawn = spawn,
    .cancel = cancel,
    .begin = begin,
    .end = end,
    .event = event,
    .value = value,
    .hash = hash,
    .output = output,
    .uncaught = uncaught,
    .block = block,
    .await_files = await_files,
    .receive = receive,
    .woke = woke,
    .collected = collected,
    .contended = contended,
    .use_class = class_init_guard,
    .plain_access = racing_access,
    .secure_seed = secure_seed,
};
