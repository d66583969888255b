#include "agent/hot_frames.h"

#include "agent/jni_util.h"
#include "common/clock.h"
#include "common/memory.h"

#include <stdlib.h>

#define SURVEY_NANOS (100 * NANOS_PER_MILLI)
/* A thread that uses less of that time has little to lose. */
#define BUSY_NANOS (SURVEY_NANOS / 100)

enum {
    SAMPLES = 10,
    /* On a crowded machine, a thread has no new sample to give in most rounds. */
    ROUND_LIMIT = 10 * SAMPLES,
    /* A loop that never returns lies near the bottom of its stack. */
    FRAME_LIMIT = 128,
};

struct watched {
    jthread thread;
    jlong cpu_nanos;
    /* The frames that every sample has had, from the bottom. */
    jvmtiFrameInfo common[FRAME_LIMIT];
    jint common_count;
    /* By sample: the depth at which it was running Java code, or 0. */
    jint running_depths[SAMPLES];
    int sample_count;
};

static jlong cpu_nanos_of(jthread thread)
{
    jlong nanos = 0;

    (*agent.jvmti)->GetThreadCpuTime(agent.jvmti, thread, &nanos);
    return nanos;
}

/* It is in Java code, and is running or waits only for a processor. */
static bool is_running(jthread thread)
{
    jint state = 0;
    jmethodID method;
    jlocation location = -1;

    (*agent.jvmti)->GetThreadState(agent.jvmti, thread, &state);
    if (state & JVMTI_THREAD_STATE_RUNNABLE)
        (*agent.jvmti)->GetFrameLocation(agent.jvmti, thread, 0, &method, &location);
    return location >= 0;
}

static void sample(struct watched *watched)
{
    jvmtiFrameInfo frames[FRAME_LIMIT];
    bool has_run = cpu_nanos_of(watched->thread) != watched->cpu_nanos;
    bool runs = is_running(watched->thread);
    jint depth = 0;
    jint common = 0;

    /* It would only repeat its last sample. */
    if (runs && !has_run)
        return;
    (*agent.jvmti)->GetStackTrace(agent.jvmti, watched->thread, 0, FRAME_LIMIT, frames, &depth);
    for (; depth < FRAME_LIMIT && common < depth; common++) {
        const jvmtiFrameInfo *frame = &frames[depth - 1 - common];

        if (watched->sample_count &&
            (common == watched->common_count || frame->method != watched->common[common].method))
            break;
        watched->common[common] = *frame;
    }
    watched->common_count = common;
    watched->running_depths[watched->sample_count++] = runs ? depth : 0;
    watched->cpu_nanos = cpu_nanos_of(watched->thread);
}

/* Of the frames that never returned, only the innermost can have been on top. */
static bool is_hot(const struct watched *watched)
{
    int on_top = 0;

    for (int i = 0; i < watched->sample_count; i++)
        on_top += watched->running_depths[i] == watched->common_count;
    return watched->common_count && watched->sample_count > 1 && 2 * on_top >= watched->sample_count;
}

static struct watched *find_busy(const jthread *threads, jint count, size_t *busy_count)
{
    jlong *before = memory_new(count, sizeof *before);
    struct watched *busy = NULL;
    size_t capacity = 0;

    for (jint i = 0; i < count; i++)
        before[i] = cpu_nanos_of(threads[i]);
    clock_sleep(SURVEY_NANOS);
    *busy_count = 0;
    for (jint i = 0; i < count; i++) {
        if (cpu_nanos_of(threads[i]) - before[i] >= BUSY_NANOS || is_running(threads[i])) {
            busy = memory_grow(busy, &capacity, *busy_count + 1, sizeof *busy);
            busy[(*busy_count)++].thread = threads[i];
        }
    }
    free(before);
    return busy;
}

void hot_frames_find(JNIEnv *env, void (*found)(JNIEnv *env, const jvmtiFrameInfo *frame))
{
    jint count;
    jthread *threads = jni_push_all_threads(env, &count);
    size_t busy_count;

    if (!threads)
        return;
    struct watched *busy = find_busy(threads, count, &busy_count);
    for (size_t round = 0, wanted = busy_count * SAMPLES; round < ROUND_LIMIT && wanted; round++) {
        clock_sleep(SURVEY_NANOS / SAMPLES);
        wanted = 0;
        for (size_t i = 0; i < busy_count; i++) {
            if (busy[i].sample_count < SAMPLES)
                sample(&busy[i]);
            wanted += SAMPLES - busy[i].sample_count;
        }
    }
    for (size_t i = 0; i < busy_count; i++)
        if (is_hot(&busy[i]))
            found(env, &busy[i].common[busy[i].common_count - 1]);
    free(busy);
    jni_release(threads);
    (*env)->PopLocalFrame(env, NULL);
}
