/* Recording: passes the events that cross JNI to the recorder, and sees that the schedule is written. */
#include "agent/bridge.h"
#include "agent/deadlock.h"
#include "agent/environment.h"
#include "agent/hotspot.h"
#include "agent/io_hooks.h"
#include "agent/jni_util.h"
#include "agent/launch.h"
#include "agent/mode.h"
#include "agent/overflow.h"
#include "agent/sites.h"
#include "agent/trace_output.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/schedule_name.h"
#include "common/tasks.h"
#include "recorder/chaos.h"
#include "recorder/recorder.h"
#include "replayer/token.h"
#include "report/summary.h"
#include "report/trace_files.h"
#include "schedules/schedule.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>
#include <xxhash.h>

/* Racing plain accesses that are further apart than this are replayed in the order that they had. */
#define TICK_NANOS (5 * NANOS_PER_MILLI)

/* What the agent may still need once the recording has stopped, mostly to rewrite classes. */
#define RESERVE_BYTES ((size_t)16 << 20)

/* NULL if it could not be made. The program then runs unrecorded. */
static struct journal *journal;
static struct recorder *recorder;
static struct thread_state *first_threads[THREAD_SHUTDOWN + 1];
static int64_t started_at;
/* Made when the program starts its first thread, since a delay before that could change nothing. */
static struct chaos *_Atomic chaos;

/* Set only if there is no command to convert the journal. */
static char *schedule_path;
static char *journal_path;
static pid_t recorded_process;

/* Why the agent gave up before the JVM had started. */
static char *early_failure;
static atomic_bool is_short_of_memory;

static void load(void)
{
    if (getrandom(&agent.seed, sizeof agent.seed, GRND_NONBLOCK) != sizeof agent.seed)
        agent.seed = clock_nanos(CLOCK_REALTIME);
    agent.has_inputs = agent.options.inputs;
    launch_set_patterns(&agent.options.include, &agent.options.exclude, &agent.options.fields);
}

static void note_duration(void)
{
    if (!recorder_has_stopped(recorder))
        journal_set_milliseconds(journal, (clock_nanos(CLOCK_MONOTONIC) - started_at) / NANOS_PER_MILLI);
}

static void announce(void)
{
    struct error error;
    struct schedule_reader *reader = schedule_open(schedule_path, &error);
    char *lacks = reader ? summary_lacks(schedule_manifest(reader)) : NULL;

    agent_remark("recorded %s", schedule_path);
    if (lacks)
        agent_remark("%s", lacks);
    free(lacks);
    schedule_close(reader);
}

/* By the time that exit() calls this, the JVM has stopped every thread that could have an event. */
static void write_schedule(int exit_status, void *unused)
{
    struct error error;

    (void)unused;
    if (getpid() != recorded_process)
        return;
    if (journal_convert(journal_path, schedule_path, exit_status & UINT8_MAX, &error)) {
        if (!trace_files_move(journal_path, schedule_path, &error))
            agent_remark("%s", error.message);
        unlink(journal_path);
        announce();
    } else {
        schedule_name_release(schedule_path);
        agent_remark("%s", error.message);
    }
}

static bool name_files(const struct string_list *command, struct error *error)
{
    schedule_path = agent.options.out ? schedule_name_expand(agent.options.out, getpid())
                                      : schedule_name_claim(command, error);
    if (!schedule_path)
        return false;
    journal_path = memory_format("%s" SCHEDULE_JOURNAL_SUFFIX, schedule_path);
    recorded_process = getpid();
    return true;
}

static void *keep_time(void *unused)
{
    (void)unused;
    for (;;) {
        clock_sleep(TICK_NANOS);
        if (is_short_of_memory)
            recorder_stop(recorder, "the process has run out of native memory");
        recorder_tick(recorder);
        note_duration();
        if (agent.status)
            agent.status->heartbeat++;
    }
    return NULL;
}

static bool is_recording(void)
{
    return !recorder_has_stopped(recorder);
}

static void *end_when_deadlocked(void *unused)
{
    (void)unused;
    deadlock_await(is_recording);
    trace_output_finish();
    /* A replay that stops short of the deadlock could not show it. */
    if (is_recording())
        journal_set_deadlocked(journal);
    journal_set_complete(journal);
    if (schedule_path)
        write_schedule(EXIT_FAILED, NULL);
    agent_exit(OUTCOME_DEADLOCK, "the program has deadlocked");
}

static void report_stop(const char *reason)
{
    agent_alert("the recording has stopped: %s", reason);
}

static bool create_journal(struct error *error)
{
    struct manifest manifest;
    uint64_t max_size;

    if (early_failure)
        return error_set(error, "%s", early_failure);
    launch_describe(&manifest);
    manifest.inputs = agent.has_inputs;
    manifest.repeatable = agent.options.end_deadlock;
    if (manifest.inputs)
        environment_capture(&manifest.environment);
    if (agent_options_max_size(agent.options.max_size, &max_size, error) &&
        (agent.options.journal || name_files(&manifest.command, error)))
        journal = journal_create(journal_path ? journal_path : agent.options.journal, &manifest, error);
    manifest_free(&manifest);
    if (journal)
        journal_set_max_size(journal, max_size);
    if (journal && schedule_path)
        on_exit(write_schedule, NULL);
    else if (schedule_path)
        schedule_name_release(schedule_path);
    return journal != NULL;
}

static void start_tasks(void)
{
    trace_output_start_recording(journal_path ? journal_path : agent.options.journal, is_recording);
    if (!task_try_start("reweave clock", keep_time, NULL) ||
        (agent.options.end_deadlock && !task_try_start("reweave watch", end_when_deadlocked, NULL)))
        recorder_stop(recorder, "reweave cannot start a thread");
}

static void *start(JNIEnv *env)
{
    struct error error;

    if (!create_journal(&error))
        agent_alert("nothing is recorded, and the program runs on: %s", error.message);
    started_at = clock_nanos(CLOCK_MONOTONIC);
    recorder = recorder_new(journal, agent.seed, report_stop);
    first_threads[THREAD_MAIN] = recorder_add_thread(recorder, THREAD_NONE, "main");
    first_threads[THREAD_SHUTDOWN] = recorder_add_thread(recorder, THREAD_NONE, "DestroyJavaVM");
    memory_keep_reserve(RESERVE_BYTES, &is_short_of_memory);
    if (journal)
        start_tasks();
    overflow_listen(env, recorder);
    return recorder_order(recorder);
}

/* From here on JVMTI answers nothing, so a daemon thread's events would no longer be complete. */
static void stop(void)
{
    trace_output_finish();
    io_hooks_drop_output();
    note_duration();
    recorder_finish(recorder);
    if (journal)
        journal_set_complete(journal);
}

static void give_up(const char *reason)
{
    if (recorder)
        recorder_stop(recorder, reason);
    else if (!early_failure)
        early_failure = memory_string(reason);
}

static void site_used(struct point point)
{
    recorder_add_site(recorder, point);
    if (point.site->kind == SITE_MONITOR_ENTER)
        overflow_note_monitor();
}

static void class_loaded(const char *name, uint64_t hash, const char *outline)
{
    if (recorder)
        recorder_add_class(recorder, name, hash, outline);
}

static void took_input(enum input_kind kind)
{
    if (recorder)
        recorder_note_lack(recorder, kind);
}

static void exiting(struct jvm_thread *thread, int status, bool runs_hooks)
{
    (void)status;
    (void)runs_hooks;
    if (!thread)
        recorder_stop(recorder, "the JVM was told to shut down from outside the program, as by a signal");
}

static struct thread_state *adopt(uint32_t index)
{
    jvmtiThreadInfo info;

    if (index != THREAD_NONE)
        return first_threads[index];
    if ((*agent.jvmti)->GetThreadInfo(agent.jvmti, NULL, &info) != JVMTI_ERROR_NONE)
        return NULL;
    struct thread_state *state = recorder_add_thread(recorder, THREAD_NONE, info.name);
    jni_release(info.name);
    return state;
}

static int64_t monotonic_nanos(void)
{
    return clock_nanos(CLOCK_MONOTONIC);
}

static struct thread_state *spawn(struct jvm_thread *parent, jthread object)
{
    char *name = thread_name(parent->env, object);
    struct thread_state *child = recorder_add_thread(recorder, parent->state->index, name);

    free(name);
    if (agent.options.chaos && !chaos)
        chaos = chaos_new(agent.seed, monotonic_nanos);
    if (child)
        recorder_value(recorder, parent->state, site_point(SITE_THREAD_START), child->index);
    return child;
}

/* The kernel's probes know a thread by its task, and a virtual thread has none of its own. */
static void mark(const struct jvm_thread *thread, enum mark what)
{
    if (!thread->is_virtual)
        token_mark(what, thread->state->index, progress_events(thread->state->progress));
}

static void begin(struct jvm_thread *thread)
{
    mark(thread, MARK_BEGIN);
    recorder_event(recorder, thread->state, site_point(SITE_THREAD_BEGIN));
}

static void end(struct jvm_thread *thread)
{
    /* A stand-in does not know which chore is the last, and nothing waits for its end. */
    if (!thread->is_between_chores)
        recorder_event(recorder, thread->state, site_point(SITE_THREAD_END));
    recorder_end_thread(recorder, thread->state);
}

/* Returns true if it has held the thread up. */
static bool delay(struct jvm_thread *thread, struct point point)
{
    int64_t nanos = chaos && is_recording() ? chaos_delay(chaos, thread->state->index, point.id) : 0;

    if (nanos) {
        recorder_end_turn(thread->state);
        clock_sleep(nanos);
    }
    return nanos != 0;
}

static void event(struct jvm_thread *thread, struct point point, struct subject subject)
{
    bool was_delayed = point.site->kind == SITE_STEP && delay(thread, point);

    (void)subject;
    recorder_event(recorder, thread->state, point);
    /* What other threads do from now on must not be replayed ahead of this. */
    if (was_delayed || point.site->kind == SITE_CLASS_INIT_BEGIN || point.site->kind == SITE_CLASS_INIT_END)
        recorder_publish(recorder, thread->state);
    /* A write may have to wait for its reader. */
    if (point.site->kind == SITE_IO)
        recorder_end_turn(thread->state);
}

static int64_t value(struct jvm_thread *thread, struct point point, jobject subject, int64_t actual)
{
    (void)subject;
    recorder_value(recorder, thread->state, point, actual);
    return actual;
}

static jint hash(struct jvm_thread *thread, jobject object, jint known)
{
    return (jint)value(thread, site_point(SITE_IDENTITY_HASH), object, known);
}

static void output(struct jvm_thread *thread, const char *bytes, size_t size)
{
    value(thread, site_point(SITE_OUTPUT), NULL, schedule_text_hash(bytes, size));
}

static void uncaught(struct jvm_thread *thread, struct point point, const struct uncaught *uncaught)
{
    value(thread, point, NULL, schedule_text_hash(uncaught->class_name, strlen(uncaught->class_name)));
    if (!thread->state->muted)
        journal_exception(journal, thread->state->index, uncaught->description);
}

static void begin_blocking(struct jvm_thread *thread, enum site_kind kind)
{
    bool counts = !thread->state->muted;

    if (counts)
        recorder_event(recorder, thread->state, site_point(kind));
    /* A wait releases its monitor without passing the bridge. */
    if (kind == SITE_WAIT)
        recorder_publish(recorder, thread->state);
    if (counts)
        mark(thread, kind == SITE_PARK ? MARK_PARK : kind == SITE_WAIT ? MARK_WAIT : MARK_SLEEP);
}

static void wake(struct jvm_thread *thread, bool was_interrupted)
{
    if (thread->state->muted) {
        recorder_end_turn(thread->state);
        return;
    }
    mark(thread, MARK_RESUME);
    recorder_value(recorder, thread->state, site_point(SITE_WAKE), was_interrupted);
}

static void block(struct jvm_thread *thread, const struct blocking *blocking)
{
    JNIEnv *env = thread->env;
    /* If the JVM unmounts the thread, the native returns at once, and to the carrier. */
    bool ends_in_java = thread->is_virtual && blocking->kind == SITE_WAIT;

    begin_blocking(thread, blocking->kind);
    thread_mute(thread);
    thread->is_in_wait = ends_in_java;
    blocking->call(env, blocking);
    if (ends_in_java)
        return;
    thread_unmute(thread);
    wake(thread, (*env)->ExceptionCheck(env));
}

static bool begin_park(struct jvm_thread *thread)
{
    begin_blocking(thread, SITE_PARK);
    return false;
}

/* Other threads could wait for a stripe on every carrier, and so keep its holder from running. */
static void unmounting(struct jvm_thread *thread)
{
    recorder_end_turn(thread->state);
}

static enum file_verdict await_files(struct jvm_thread *thread, const struct file_wait *wait)
{
    if (wait->kind == SITE_INPUT)
        recorder_end_turn(thread->state);
    return FILE_CALL_AS_IS;
}

static int64_t receive(struct jvm_thread *thread, const struct reception *reception)
{
    return value(thread, site_point(SITE_RECEIVED), NULL, reception->call(reception));
}

static void sent(struct jvm_thread *thread, int64_t value)
{
    if (value != 0)
        recorder_amend(thread->state, site_point(SITE_IO), value);
    /* The write may have had to wait for its reader. */
    recorder_end_turn(thread->state);
}

static void payload(struct jvm_thread *thread, void *bytes, size_t size)
{
    recorder_payload(recorder, thread->state, site_point(SITE_PAYLOAD), bytes, size);
}

static void checksum(struct jvm_thread *thread, int64_t sum, char *(*describe)(const void *context),
                     const void *context)
{
    (void)describe;
    (void)context;
    value(thread, site_point(SITE_CHECKSUM), NULL, sum);
}

jboolean JNICALL bridge_begin_turn(JNIEnv *env, jclass bridge, jlong state, jint site)
{
    (void)env;
    (void)bridge;
    return recorder_begin_turn(recorder, jni_pointer(state), site);
}

jboolean JNICALL bridge_nap(JNIEnv *env, jclass bridge, jlong state, jint naps)
{
    (void)env;
    (void)bridge;
    return recorder_nap(recorder, jni_pointer(state), naps);
}

const struct mode record_mode = {
    .load = load,
    .start = start,
    .stop = stop,
    .give_up = give_up,
    .site_used = site_used,
    .class_loaded = class_loaded,
    .took_input = took_input,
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
    .unmounting = unmounting,
    .await_files = await_files,
    .receive = receive,
    .sent = sent,
    .payload = payload,
    .checksum = checksum,
};
