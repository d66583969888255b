/*
 * The entry point in a JVM that is running already, and the thread that runs one capture there.
 *
 * None of the agent's modes takes part. Nothing here may print, end the JVM or make one of its threads wait
 * for the command: any trouble ends the capture, and the classes are restored however it ends.
 */
#include "agent/capture_classes.h"
#include "agent/capture_dump.h"
#include "agent/capture_events.h"
#include "agent/capture_notes.h"
#include "agent/jni_util.h"
#include "agent/tracing.h"
#include "common/clock.h"
#include "common/file_limit.h"
#include "common/memory.h"
#include "common/tasks.h"
#include "rewriter/site_table.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define THREAD_NAME "reweave capture"
#define TICK_NANOS (10 * NANOS_PER_MILLI)
#define REQUEST_PATIENCE_NANOS (10 * NANOS_PER_SECOND)

static struct capture {
    JavaVM *vm;
    uint32_t max_events;
    int file;
    struct capture_area *area;
} capture;

static atomic_flag is_busy = ATOMIC_FLAG_INIT;

static void complain(const char *trouble)
{
    snprintf(capture.area->trouble, sizeof capture.area->trouble, "%.*s",
             (int)sizeof capture.area->trouble - 1, trouble);
}

static bool await_request(void)
{
    int64_t deadline = clock_nanos(CLOCK_MONOTONIC) + REQUEST_PATIENCE_NANOS;

    while (!capture.area->is_requested && clock_nanos(CLOCK_MONOTONIC) < deadline)
        clock_sleep(NANOS_PER_MILLI);
    return capture.area->is_requested;
}

static bool is_wanted(void)
{
    return !capture.area->wants_stop && capture_is_present(capture.file, CAPTURE_COMMAND);
}

/* The time runs out here, so a command that is stopped or stuck cannot prolong it. */
static void watch(void)
{
    struct capture_area *area = capture.area;
    int64_t length = area->settings.nanos;
    int64_t allowed_slices = 0;

    for (; area->nanos < length && is_wanted(); capture_events_tick()) {
        int64_t slices = area->nanos * CAPTURE_SLICES / length + 1;

        if (capture_notes_are_full()) {
            complain("it met too many different threads and stacks");
            return;
        }
        if (slices > allowed_slices)
            capture_events_allow(capture.max_events * slices / CAPTURE_SLICES);
        allowed_slices = slices;
        area->phase = CAPTURE_WATCHING;
        clock_sleep(TICK_NANOS);
    }
}

/* A method that only an earlier capture traced has no calls. */
static note_id note_times(void)
{
    struct method_times times = tracing_snapshot();
    note_id chain = 0;

    for (const struct method_time *row = times.rows; row != times.rows + times.count; row++) {
        uint64_t numbers[] = {
            [CHAIN_NOTE_NEXT] = chain,
            [TIME_NOTE_CALLS] = row->calls,
            [TIME_NOTE_EXCEPTIONS] = row->exceptions,
            [TIME_NOTE_UNFINISHED] = row->unfinished,
            [TIME_NOTE_TOTAL] = row->total_nanos,
            [TIME_NOTE_SELF] = row->self_nanos,
            [TIME_NOTE_LONGEST] = row->longest_nanos,
        };

        if (row->calls)
            chain = capture_note(numbers, COUNT_OF(numbers), (const char *[]){row->method, NULL}) ?: chain;
    }
    method_times_free(&times);
    return chain;
}

/* Returns false if a thread may still write to the area. */
static bool run_capture(JNIEnv *env)
{
    struct capture_area *area = capture.area;
    char *version = jni_system_property("java.vm.version");
    struct error error;

    snprintf(area->java_version, sizeof area->java_version, "%s", version);
    free(version);
    if (!capture_events_prepare(env, &error) ||
        !(capture_notes_begin(env, area) || error_set(&error, "it is short of memory"))) {
        complain(error.message);
        return true;
    }
    /* First, since a class loader that is part of a deadlock holds up what follows. */
    area->first_dump = capture_dump(env);
    capture_classes_hook(env, area, is_wanted);
    capture_events_begin(area);
    tracing_start(env);
    watch();
    tracing_stop(env);
    bool is_left = capture_events_end();

    if (agent.rewriting.trace.count)
        area->times = note_times();
    if (capture_is_present(capture.file, CAPTURE_COMMAND))
        area->last_dump = capture_dump(env);
    area->phase = CAPTURE_RESTORING;
    capture_classes_restore(env, area);
    if (is_left)
        capture_notes_end();
    return is_left;
}

static void release_area(void)
{
    if (capture.area != MAP_FAILED)
        munmap(capture.area, capture_area_size(capture.max_events));
    if (capture.file >= 0)
        close(capture.file);
}

static void *run_thread(void *unused)
{
    JavaVM *vm = capture.vm;
    JavaVMAttachArgs arguments = {.version = JNI_VERSION_9, .name = THREAD_NAME};
    JNIEnv *env;
    bool is_left = true;

    if (await_request() && (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, &arguments) == JNI_OK) {
        is_left = run_capture(env);
        (*vm)->DetachCurrentThread(vm);
    } else {
        complain("it could not start a thread");
    }
    /* A thread that a debugger has stopped inside an event keeps the area, and so the agent, in use. */
    capture.area->phase = CAPTURE_FINISHED;
    if (is_left) {
        release_area();
        atomic_flag_clear(&is_busy);
    }
    return unused;
}

/* Its size is sealed, so neither side can make the other fault. */
static bool make_area(unsigned token)
{
    char *name = memory_format(CAPTURE_MEMORY_NAME, token);
    size_t size = capture_area_size(capture.max_events);

    capture.file = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    capture.area = MAP_FAILED;
    free(name);
    if (capture.file >= 0 && file_limit_allows(size) && ftruncate(capture.file, (off_t)size) == 0 &&
        fcntl(capture.file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
        capture_join(capture.file, CAPTURE_AGENT))
        capture.area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, capture.file, 0);
    return capture.area != MAP_FAILED;
}

/* One environment serves all captures, since hooks in old frames keep their sites. */
static bool open_environment(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {
        .can_retransform_classes = 1,
        .can_generate_monitor_events = 1,
        .can_get_bytecodes = 1,
        .can_get_line_numbers = 1,
        .can_get_source_file_name = 1,
        .can_get_thread_cpu_time = 1,
        .can_tag_objects = 1,
    };
    jvmtiEventCallbacks callbacks = {0};
    jvmtiEnv *jvmti;

    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK)
        return false;
    capture_events_subscribe(&callbacks);
    capture_classes_subscribe(&callbacks);
    if ((*jvmti)->AddCapabilities(jvmti, &capabilities) != JVMTI_ERROR_NONE ||
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) != JVMTI_ERROR_NONE) {
        (*jvmti)->DisposeEnvironment(jvmti);
        return false;
    }
    agent.jvmti = jvmti;
    agent.rewriting = (struct rewrite_options){.sites = site_table_new_unique(), .capture = true};
    return true;
}

static enum capture_reply begin(JavaVM *vm, uint32_t max_events, unsigned token)
{
    if (!agent.jvmti && !open_environment(vm))
        return CAPTURE_UNSUPPORTED;
    capture = (struct capture){.vm = vm, .max_events = max_events};
    if (make_area(token) && task_try_start(THREAD_NAME, run_thread, NULL))
        return CAPTURE_ACCEPTED;
    release_area();
    return CAPTURE_NO_RESOURCES;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    int version;
    unsigned max_events, token;

    (void)reserved;
    // NOLINTNEXTLINE(cert-err34-c): the command wrote these numbers, and any would do no harm
    if (!options || sscanf(options, CAPTURE_OPTIONS, &version, &max_events, &token) != 3 ||
        version != CAPTURE_VERSION || max_events > CAPTURE_EVENT_LIMIT)
        return CAPTURE_OTHER_VERSION;
    if (agent.mode)
        return CAPTURE_CONTROLLED;
    if (atomic_flag_test_and_set(&is_busy))
        return CAPTURE_BUSY;
    enum capture_reply reply = begin(vm, max_events, token);

    if (reply != CAPTURE_ACCEPTED)
        atomic_flag_clear(&is_busy);
    return reply;
}
