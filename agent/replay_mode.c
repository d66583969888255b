/* Replay: makes each event wait for the follower, and gives the program the schedule's values. */
#include "agent/blocked.h"
#include "agent/bridge.h"
#include "agent/carriers.h"
#include "agent/debugger.h"
#include "agent/diagnosing.h"
#include "agent/edits.h"
#include "agent/environment.h"
#include "agent/hotspot.h"
#include "agent/jni_util.h"
#include "agent/launch.h"
#include "agent/mode.h"
#include "agent/observing.h"
#include "agent/offstage.h"
#include "agent/overflow.h"
#include "agent/sites.h"
#include "agent/stack.h"
#include "agent/stored.h"
#include "agent/virtual_threads.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/tasks.h"
#include "replayer/follower.h"
#include "replayer/token.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WATCH_NANOS (4 * NANOS_PER_MILLI)

enum {
    OUTPUT_SHOWN = 200,
    /* Four times the usual size. */
    ROOMY_PIPE_SIZE = 256 * 1024
};

static struct schedule_reader *reader;
static const struct manifest *manifest;
static struct follower *follower;

static struct mending_request mending;
/* The real standard output, while what an earlier attempt has shown goes nowhere. */
static int hidden_output;

static void hide_output(void)
{
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

    hidden_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (nowhere < 0 || hidden_output < 0 || dup2(nowhere, STDOUT_FILENO) < 0)
        agent_fail("cannot hold back the output that has already been shown: %m");
    close(nowhere);
}

static void count_output(void)
{
    if (agent.status && agent.status->mending_result.outputs++ == mending.outputs_shown && hidden_output)
        dup2(hidden_output, STDOUT_FILENO);
}

static void load(void)
{
    struct error error;

    reader = schedule_open(agent.options.in, &error);
    if (!reader)
        agent_fail("%s", error.message);
    manifest = schedule_manifest(reader);
    agent.seed = manifest->seed;
    agent.has_inputs = manifest->inputs;
    if (manifest->inputs)
        environment_substitute(&manifest->environment);
    agent.binds_virtual_threads = manifest->explored;
    agent.rewriting.serial = true;
    agent.rewriting.chaos = manifest->chaos;
    agent.rewriting.is_replay = true;
    agent.rewriting.is_debugged = agent.options.debug != NULL;
    agent.rewriting.as_recorded = !manifest->explored;
    if (agent.status)
        mending = agent.status->mending_request;
    if (mending.outputs_shown)
        hide_output();
    agent.rewriting.watch = mending.diagnoses;
    for (size_t i = SITE_FIRST_REWRITTEN; i < manifest->site_count; i++)
        agent.rewriting.watch |= site_kind_is_plain(manifest->sites[i].kind);
    observing_load(manifest);
    launch_set_patterns(&manifest->include, &manifest->exclude, &manifest->fields);
    if (manifest_has_site(manifest, SITE_OVERFLOW))
        overflow_make_room();
    serial_flags.is_explored = manifest->explored;
    hotspot_set_processors(manifest->processors);
    edits_load(manifest);
}

/* What the follower needs */

static JNIEnv *current_env(void)
{
    struct jvm_thread *thread = thread_current();

    thread_mute(thread);
    return thread ? thread->env : thread_attach();
}

/* Even a run that followed every record may turn out to have diverged, by its exit status. */
static void note_totals(uint32_t diverged_thread)
{
    struct divergence divergence = {
        /* The first two threads never run at once. */
        .may_be_race = !manifest->explored && !edits_exist() && !agent.knows_cause &&
                       manifest->thread_count > THREAD_SHUTDOWN + 1,
        .is_edited = edits_exist(),
        .thread = diverged_thread,
    };

    if (!agent.status)
        return;
    for (uint32_t i = 0; i < manifest->thread_count; i++)
        divergence.all_events += follower_recorded_events(follower, i);
    if (diverged_thread != THREAD_NONE)
        divergence.thread_events = follower_recorded_events(follower, diverged_thread);
    agent.status->events = follower_events(follower);
    agent.status->switches = follower_switches(follower);
    agent.status->mending_result.divergence = divergence;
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

/* Other threads, such as timers, may run on beside a deadlock. */
static void conclude_standstill(void)
{
    JNIEnv *env = current_env();
    unsigned blocked = 0;
    char *report = blocked_report(env, &blocked);

    observing_standstill(env);
    observing_finish();
    if (manifest->outcome == OUTCOME_DEADLOCK && !blocked)
        agent_exit(OUTCOME_DIVERGED,
                   memory_format("the schedule ends in a deadlock, but these threads can go on\n%s", report));
    /* A replay takes the schedule's word that a wait is never ended, which holds only for the same logic. */
    const char *doubt = edits_change_logic() ? "the program's logic has changed" : offstage_doubt();
    if (doubt)
        agent_exit(
            OUTCOME_DIVERGED,
            memory_format(
                "every event came as in the schedule, but its threads may not be stuck any more: %s\n%s",
                doubt, report));
    agent_exit(manifest->outcome, report);
}

static void followed(void)
{
    if (mending.diagnoses)
        diagnosing_finish();
    debugger_reach_end("at the end of the schedule");
    note_totals(THREAD_NONE);
    if (ends_at_a_standstill())
        conclude_standstill();
    observing_finish();
    if (edits_doubt_failure())
        agent_exit(OUTCOME_DIVERGED,
                   memory_format("every event came as in the schedule, but only because the replay repeated "
                                 "%s, which the program's new logic may prevent",
                                 edits_doubt_failure()));
    if (manifest->cut_short || (manifest->explored && manifest->outcome == OUTCOME_EXCEPTION))
        agent_exit(OUTCOME_PASS, "");
}

static void diverged(struct thread_state *state, const char *message)
{
    if (mending.diagnoses)
        diagnosing_diverged(state);

    debugger_reach_end("where the run leaves the schedule");

    struct jvm_thread *thread = state->jvm;
    JNIEnv *env = current_env();

    note_totals(state->index);
    agent_exit(OUTCOME_DIVERGED,
               memory_format("%s%s%s", message, env && thread ? stack_text(env, thread->object) : "",
                             offstage_suspicions()));
}

static void failed(const char *message)
{
    agent_fail("%s", message);
}

/* If a crash made the cut, it is likely to come again before the next event. */
static void reached_cut(void)
{
    if (!mending.diagnoses && !ends_at_a_standstill()) {
        note_totals(THREAD_NONE);
        observing_finish();
        agent_conclude(OUTCOME_PASS, "");
    }
}

static const struct follower_host HOST = {stranded, followed, diverged, failed, reached_cut, carriers_summon};

/* The mode */

static bool await_owner(struct jvm_thread *thread, jthread owner);

static void *watch(void *unused)
{
    (void)unused;
    for (;;) {
        clock_sleep(WATCH_NANOS);
        follower_watch(follower, debugger_is_pausing() || offstage_is_busy());
        diagnosing_watch();
        if (agent.status)
            agent.status->heartbeat++;
    }
    return NULL;
}

static void *start(JNIEnv *env)
{
    follower = follower_new(reader, &HOST);
    if (agent.rewriting.checks_overflow)
        overflow_follow(follower);
    carriers_start(follower, manifest->thread_count);
    observing_start(env, follower);
    observing_trace();
    offstage_start(manifest, await_owner);
    debugger_start(follower);
    if (mending.diagnoses)
        diagnosing_start(follower);
    task_start("reweave watch", watch, NULL);
    token_pin(-1);
    return NULL;
}

/* Daemon threads may have turns left. */
static void stop(void)
{

    follower_await_end(follower);
    agent_conclude(OUTCOME_PASS, "");
}

static void exiting(struct jvm_thread *thread, int status, bool runs_hooks)
{
    (void)status;
    (void)runs_hooks;
    if (!thread)
        agent_fail("the JVM was told to shut down from outside the program, as by a signal");
}

static struct thread_state *adopt(uint32_t index)
{
    return follower_thread(follower, index);
}

static struct thread_state *spawn(struct jvm_thread *parent, jthread child)
{
    observing_expect(parent, (struct subject){.object = child});
    struct thread_state *state = follower_start(follower, parent->state, site_point(SITE_THREAD_START));

    if (virtual_thread_is(parent->env, child))
        carriers_take(parent, child, state);
    diagnosing_spawn(parent, state->index);
    return state;
}

static void event(struct jvm_thread *thread, struct point point, struct subject subject)
{
    thread->point = point;
    thread->subject = subject.object;
    observing_expect(thread, subject);
    if (!overflow_strikes_event(thread, point)) {
        follower_event(follower, thread->state, point);
        diagnosing_event(thread, point, subject);
    }
    thread->point = (struct point){0};
    thread->subject = NULL;
}

static void begin(struct jvm_thread *thread)
{
    if (thread->is_virtual)
        carriers_begin(thread);
    follower_begin(follower, thread->state);
    event(thread, site_point(SITE_THREAD_BEGIN), (struct subject){0});
}

static void end(struct jvm_thread *thread)
{
    if (thread->offstage)
        follower_refuse(follower, thread->state, "the end of the thread, within a new log line");
    event(thread, site_point(SITE_THREAD_END), (struct subject){.object = thread->object});
    thread->state->jvm = NULL;
    if (thread->is_virtual)
        carriers_end(thread);
    follower_end(follower, thread->state);
}

static bool is_collectors_doing(enum site_kind kind, int64_t recorded)
{
    return kind == SITE_CHORE || (kind == SITE_REFERENT && !recorded) || (kind == SITE_DEQUEUED && recorded);
}

static int64_t value(struct jvm_thread *thread, struct point point, jobject subject, int64_t actual)
{
    enum {
        THREAD_STATES = 6
    };
    int64_t usual;

    if (overflow_strikes_event(thread, point))
        return actual;
    observing_expect(thread, (struct subject){.object = subject});
    int64_t recorded = follower_value(follower, thread->state, point);
    /* That a thread is still alive, or not interrupted, shows nothing that it did. */
    if (point.site->kind == SITE_IO || (subject && (!point_usual_value(point, &usual) || recorded != usual)))
        diagnosing_event(thread, point, (struct subject){.object = subject});
    /* When exploring, Thread.interrupted() cleared the flag at this event, and not before it. */
    if (point.site->kind == SITE_INTERRUPT_FLAG && !subject && manifest->explored)
        thread_set_interrupted(thread, false);
    if (point.site->kind == SITE_THREAD_STATE && (uint64_t)recorded >= THREAD_STATES)
        agent_fail("the schedule holds a thread state that does not exist");
    if (is_collectors_doing(point.site->kind, recorded))
        edits_note_imposed("what the collector did");
    return recorded;
}

/* The object gets the recorded hash too, if it has none yet, so that muted code sees the same. */
static jint hash(struct jvm_thread *thread, jobject object, jint known)
{
    if (overflow_strikes_event(thread, site_point(SITE_IDENTITY_HASH)))
        return known;
    jint recorded = (jint)follower_value(follower, thread->state, site_point(SITE_IDENTITY_HASH));

    if ((known ? known : hotspot_offer_hash(thread->env, object, recorded)) != recorded)
        offstage_note_hash(object, recorded);
    return recorded;
}

static void output(struct jvm_thread *thread, const char *bytes, size_t size)
{
    struct point point = site_point(SITE_OUTPUT);
    int64_t recorded = follower_peek(follower, thread->state, point);
    int64_t hash = schedule_text_hash(bytes, size);
    char seen[OUTPUT_SHOWN];
    const char *newline = memchr(bytes, '\n', size);
    size_t shown = newline ? (size_t)(newline - bytes) : size;

    snprintf(seen, sizeof seen, "the output \"%.*s\"", (int)(shown < sizeof seen ? shown : sizeof seen),
             bytes);
    follower_check(follower, thread->state, point,
                   recorded != hash && edits_excuse_output() ? recorded : hash, seen);
    diagnosing_event(thread, point, (struct subject){0});
    count_output();
}

static void uncaught(struct jvm_thread *thread, struct point point, const struct uncaught *uncaught)
{
    if (edits_doubt_exception(uncaught->description))
        follower_refuse(follower, thread->state, memory_format("another failure, %s", uncaught->description));
    follower_check(follower, thread->state, point,
                   schedule_text_hash(uncaught->class_name, strlen(uncaught->class_name)),
                   uncaught->description);
    observing_uncaught(thread, uncaught);
}

static bool offer(struct jvm_thread *thread, struct point point, int64_t *recorded)
{
    return follower_may_act(thread->state) && follower_offer(follower, thread->state, point, recorded);
}

/* Returns true if other threads have run. */
static bool pause_thread(struct jvm_thread *thread, jobject monitor)
{
    uint64_t switches = follower_switches(follower);
    unsigned entries = monitor ? hotspot_release_monitor(thread->env, monitor) : 0;
    int64_t unused;
    bool paused = offer(thread, site_point(SITE_PAUSE), &unused);

    hotspot_retake_monitor(thread->env, monitor, entries);
    return paused || switches != follower_switches(follower);
}

/* Nothing would end a park for a socket that does not exist. */
static bool polls_in_vain(struct jvm_thread *thread)
{
    bool was_polling = thread->is_polling;

    thread->is_polling = false;
    return was_polling && stored_is_imaginary(thread->polled_file);
}

/* Muted code may return early from a wait or a park, like any other, and looks again. */
static void block_muted(struct jvm_thread *thread, const struct blocking *blocking)
{
    if ((blocking->kind == SITE_PARK && polls_in_vain(thread)) || offstage_blocks(thread, blocking))
        return;
    if (!follower_may_act(thread->state) || !pause_thread(thread, blocking->subject))
        blocking->call(thread->env, blocking);
}

/* Returns true if other threads have run. An owner that is not controlled, or has ended, will let go by
 * itself. */
static bool await_owner(struct jvm_thread *thread, jthread owner)
{
    JNIEnv *env = thread->env;
    struct thread_state *state = owner ? thread_state_of(env, owner) : NULL;

    if (!state || !state->jvm || !follower_is_waiting(state))
        return false;
    if (pause_thread(thread, NULL))
        return true;
    /* If the turn has no event left, the watchdog will pass the token on. */
    if (!follower_may_act(thread->state) || !thread->state->muted || thread->offstage)
        follower_refuse(follower, thread->state,
                        memory_format("it must wait for a lock that \"%s\" holds", thread_name(env, owner)));
    return false;
}

static void contended(struct jvm_thread *thread, jobject monitor)
{
    while (await_owner(thread, blocked_monitor_owner(monitor)) && thread->offstage)
        ;
}

static void woke(JNIEnv *env, enum site_kind kind, jobject target)
{
    if (thread_current() && thread_current()->offstage)
        offstage_note_waking(env, kind, target);
}

/* Returns true if the recorded thread was interrupted. */
static bool await_wake(struct jvm_thread *thread, enum site_kind kind, jobject monitor)
{
    thread->point = site_point(kind);
    thread->subject = monitor;
    observing_expect(thread, (struct subject){.object = monitor});
    bool interrupted = follower_value(follower, thread->state, site_point(SITE_WAKE));
    diagnosing_event(thread, site_point(SITE_WAKE), (struct subject){.object = monitor});
    thread->point = (struct point){0};
    thread->subject = NULL;
    return interrupted;
}

static void block(struct jvm_thread *thread, const struct blocking *blocking)
{
    JNIEnv *env = thread->env;

    if (thread->state->muted) {
        block_muted(thread, blocking);
        return;
    }
    event(thread, site_point(blocking->kind),
          (struct subject){.object = blocking->subject, .content = blocking->nanos});
    if ((*env)->ExceptionCheck(env))
        return;

    unsigned entries = blocking->subject ? hotspot_release_monitor(env, blocking->subject) : 0;
    bool interrupted = await_wake(thread, blocking->kind, blocking->subject);
    hotspot_retake_monitor(env, blocking->subject, entries);

    if (interrupted)
        blocking_throw(thread, blocking);
}

static bool begin_park(struct jvm_thread *thread)
{
    if (thread->state->muted)
        return polls_in_vain(thread) || follower_may_act(thread->state);
    event(thread, site_point(SITE_PARK), (struct subject){0});
    return true;
}

static void wake(struct jvm_thread *thread, bool was_interrupted)
{
    (void)was_interrupted;
    if (thread->state->muted)
        pause_thread(thread, NULL);
    else
        await_wake(thread, SITE_PARK, NULL);
}

static enum file_verdict await_files(struct jvm_thread *thread, const struct file_wait *wait)
{
    int64_t expired;

    /* A recorded read made room before its event, so its writer's next turn may come first. */
    if (!manifest->explored && wait->kind == SITE_INPUT && wait->is_transfer)
        fcntl(wait->files->fd, F_SETPIPE_SZ, ROOMY_PIPE_SIZE);
    if (!offer(thread, site_point(wait->kind), &expired))
        return FILE_CALL_AS_IS;
    return expired ? FILE_EXPIRED : FILE_READY;
}

static int64_t receive(struct jvm_thread *thread, const struct reception *reception)
{
    thread->point = site_point(SITE_RECEIVED);
    int64_t recorded = follower_value(follower, thread->state, thread->point);
    thread->point = (struct point){0};
    return recorded > 0 ? reception->repeat(reception, recorded) : recorded;
}

static void payload(struct jvm_thread *thread, void *bytes, size_t size)
{
    follower_payload(follower, thread->state, site_point(SITE_PAYLOAD), bytes, size);
}

static void checksum(struct jvm_thread *thread, int64_t sum, char *(*describe)(const void *context),
                     const void *context)
{
    struct point point = site_point(SITE_CHECKSUM);
    bool matches = follower_peek(follower, thread->state, point) == sum;

    follower_check(follower, thread->state, point, sum, matches ? "" : describe(context));
}

/* One use of a class can have several events, if it waited for other threads. */
static void use_class(struct jvm_thread *thread, struct point point)
{
    int64_t unused;

    thread->last_class_use = point.site;
    while (offer(thread, point, &unused))
        ;
    observing_pass(thread, point);
}

static void plain_access(struct jvm_thread *thread, struct point point, struct subject subject)
{
    int64_t unused;

    observing_expect(thread, subject);
    bool is_event = offer(thread, point, &unused);
    if (!is_event)
        observing_pass(thread, point);
    diagnosing_access(thread, point, subject, is_event);
}

const struct mode replay_mode = {
    .load = load,
    .start = start,
    .stop = stop,

    .exiting = exiting,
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
    .begin_park = begin_park,
    .wake = wake,
    .mounted = carriers_mounted,
    .await_files = await_files,
    .receive = receive,
    .payload = payload,
    .checksum = checksum,
    .woke = woke,
    .contended = contended,
    .plain_access = plain_access,
    .secure_seed = offer,
    .use_class = use_class,
};
