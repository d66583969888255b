#include "probes/starts.h"

#include "common/marks.h"
#include "common/memory.h"

#include <inttypes.h>
#include <stdlib.h>

void starts_note(struct starts *starts, struct sighting sighting)
{
    if (!sighting_is_mark(sighting, MARK_BEGIN) || sighting.task->thread == THREAD_NONE)
        return;
    starts->threads =
        memory_grow(starts->threads, &starts->capacity, sighting.task->thread + 1, sizeof *starts->threads);
    starts->threads[sighting.task->thread] = (struct start){true, *sighting.task};
}

static bool has_begun(const struct starts *starts, uint32_t thread)
{
    return thread < starts->capacity && starts->threads[thread].has_begun;
}

/* Returns what is wrong, or NULL. `latest` holds, by thread, the task of its child before this one. */
static const char *check_fork(const struct task *task, uint32_t parent, uint32_t *latest)
{
    if (task->forker != parent)
        return "was not forked by";
    if (task->number <= latest[parent])
        return "was forked out of order by";
    latest[parent] = task->number;
    return NULL;
}

struct testimony starts_conclude(const struct starts *starts, const struct manifest *manifest,
                                 struct start_counts *counts)
{
    struct testimony testimony = {0};
    uint32_t *latest = memory_new(manifest->thread_count, sizeof *latest);

    *counts = (struct start_counts){0};
    if (!has_begun(starts, THREAD_MAIN))
        testimony_object(&testimony, KERNEL_UNAVAILABLE, "the probes did not see the main thread begin");
    for (uint32_t i = 0; i < manifest->thread_count; i++) {
        const struct manifest_thread *thread = &manifest->threads[i];
        const char *fault = NULL;

        if (thread->parent == THREAD_NONE)
            continue;
        counts->recorded++;
        if (has_begun(starts, i)) {
            fault = check_fork(&starts->threads[i].task, thread->parent, latest);
            counts->confirmed += !fault;
        } else if (thread->events) {
            fault = "has events, but ran on no task forked by";
        }
        if (fault)
            testimony_object(&testimony, KERNEL_DISAGREES,
                             "thread %" PRIu32 " \"%.200s\" %s its recorded parent \"%.200s\"", i,
                             thread->name, fault, manifest->threads[thread->parent].name);
    }
    free(latest);
    return testimony;
}

void starts_free(struct starts *starts)
{
    free(starts->threads);
}
