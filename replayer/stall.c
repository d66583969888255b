#include "replayer/stall.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/tasks.h"

#include <inttypes.h>

/* Overtaking a busy holder lets racy code run in parallel, so it must be rare. */
#define SETTLED_BUSY_NANOS (200 * NANOS_PER_MILLI)

/* An overtaken thread may spin for good, and then the process is never idle. */
#define SETTLED_ASLEEP_NANOS (2 * NANOS_PER_SECOND)

/* A longer gap between two observations means that the whole process was stopped. */
#define LONGEST_GAP_NANOS (100 * NANOS_PER_MILLI)

/* A replay may run on a slower machine, and interpreted where the recording ran compiled code. */
enum {
    ASLEEP_GRACE_SECONDS = 3,
    ASLEEP_FACTOR = 2,
    BUSY_GRACE_SECONDS = 10,
    BUSY_FACTOR = 10
};

void stall_observe(struct stall *stall, uint64_t position, int kernel_id)
{
    int64_t now = clock_nanos(CLOCK_MONOTONIC);
    int64_t gap = now - stall->observed_at;
    int64_t cpu = kernel_id ? task_cpu_nanos(kernel_id) : 0;

    if (position != stall->position || kernel_id != stall->kernel_id || !stall->observed_at) {
        *stall = (struct stall){.position = position, .kernel_id = kernel_id, .cpu_at_start = cpu};
    } else {
        stall->nanos += gap < LONGEST_GAP_NANOS ? gap : LONGEST_GAP_NANOS;
        stall->asleep = cpu == stall->cpu;
    }
    stall->cpu = cpu;
    stall->observed_at = now;
}

static int64_t busy_nanos(const struct stall *stall)
{
    return stall->cpu - stall->cpu_at_start;
}

bool stall_is_settled(const struct stall *stall)
{
    if (busy_nanos(stall) > SETTLED_BUSY_NANOS)
        return true;
    return stall->asleep && (stall->nanos > SETTLED_ASLEEP_NANOS || tasks_are_idle());
}

bool stall_is_blocked(const struct stall *stall)
{
    return stall->asleep && stall->nanos > ASLEEP_GRACE_SECONDS * NANOS_PER_SECOND && tasks_are_idle();
}

bool stall_is_hopeless(const struct stall *stall, uint64_t run_milliseconds)
{
    double run = (double)run_milliseconds * NANOS_PER_MILLI;
    double waited = (double)stall->nanos;

    if (waited > BUSY_GRACE_SECONDS * NANOS_PER_SECOND + BUSY_FACTOR * run)
        return true;
    return waited > ASLEEP_FACTOR * run && stall_is_blocked(stall);
}

char *stall_describe(const struct stall *stall)
{
    return memory_format("no event for %" PRId64 " seconds, while the thread %s",
                         stall->nanos / NANOS_PER_SECOND, stall->asleep ? "is blocked" : "keeps running");
}
