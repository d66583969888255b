#include "agent/trace_output.h"

#include "agent/threads.h"
#include "agent/tracing.h"
#include "common/clock.h"
#include "common/tasks.h"
#include "report/trace_files.h"
#include "timeline/writer.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_finished;

/* These three are a recording's. */
static char *times_path;
static struct timeline_writer *timeline;
static bool (*is_recording)(void);

/* A thread that is not controlled has no place in the schedule's table, so only its totals count. */
static void add_step(JNIEnv *env, const struct traced_step *step)
{
    const struct thread_state *state = thread_state_of(env, step->thread);

    if (!state || state == &thread_ended)
        return;
    if (step->is_outermost && !step->is_exit) {
        char *name = thread_name(env, step->thread);
        timeline_name_thread(timeline, state->index, name);
        free(name);
    }
    struct timeline_step added = tracing_timeline_step(timeline, step, state->index);

    timeline_append(timeline, &added);
}

static bool write_times(const char *path, struct error *error)
{
    struct method_times times = tracing_snapshot();
    bool written = !path || method_times_write(&times, path, error);

    if (!path)
        method_times_print(stderr, &times, TIMED_REPLAY, SIZE_MAX);
    method_times_free(&times);
    return written;
}

static void *keep_writing(void *unused)
{
    struct error ignored;

    (void)unused;
    for (bool goes_on = true; goes_on; clock_sleep(NANOS_PER_SECOND)) {
        pthread_mutex_lock(&lock);
        goes_on = !is_finished && is_recording();
        if (goes_on) {
            write_times(times_path, &ignored);
            timeline_flush(timeline);
        }
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

void trace_output_start_recording(const char *journal, bool (*goes_on)(void))
{
    struct error error;

    if (!agent.rewriting.trace.count)
        return;
    char *path = trace_files_timeline(journal);

    timeline = timeline_create(path, TIMELINE_FROM_RECORDING, &error);
    free(path);
    if (!timeline) {
        agent_alert("nothing is traced: %s", error.message);
        return;
    }
    times_path = trace_files_times(journal);
    is_recording = goes_on;
    tracing_set_sink(add_step);
    task_try_start("reweave trace", keep_writing, NULL);
}

static bool write_last(struct error *error)
{
    if (agent.options.mode == AGENT_REPLAY)
        return write_times(agent.options.timings, error);
    return !timeline || !is_recording() ||
           (write_times(times_path, error) && timeline_finish(timeline, error));
}

void trace_output_finish(void)
{
    struct error error;

    pthread_mutex_lock(&lock);
    if (agent.rewriting.trace.count && !is_finished && !write_last(&error))
        agent_remark("the traced calls are incomplete: %s", error.message);
    is_finished = true;
    pthread_mutex_unlock(&lock);
}
