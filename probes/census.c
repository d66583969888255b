#include "probes/census.h"

#include "common/marks.h"
#include "common/memory.h"
#include "schedules/limits.h"

#include <stdlib.h>

static struct task *add_task(struct census *census, uint32_t id, uint32_t forker)
{
    struct task *task = memory_new(1, sizeof *task);

    *task = (struct task){.number = census->task_count++, .thread = THREAD_NONE, .forker = forker};
    free(table_put(&census->by_id, id, task));
    return task;
}

/* A task is unknown only if its fork was lost. */
static struct task *find_task(struct census *census, uint32_t id)
{
    if (!id)
        return NULL;
    struct task *task = table_get(&census->by_id, id);

    return task ? task : add_task(census, id, THREAD_NONE);
}

struct sighting census_note(struct census *census, const struct kernel_event *event)
{
    struct task *task = find_task(census, event->task);
    struct sighting sighting = {.event = event, .task = task};

    census->event_count++;
    if (event->kind == KERNEL_FORK)
        sighting.other = add_task(census, event->other, task ? task->thread : THREAD_NONE);
    else if (event->kind == KERNEL_WAKING || event->kind == KERNEL_SWITCH)
        sighting.other = find_task(census, event->other);
    else if (task && sighting_is_mark(sighting, MARK_BEGIN))
        task->thread = event->other < LIMIT_THREADS ? event->other : THREAD_NONE;
    return sighting;
}

void census_free(struct census *census)
{
    table_free(&census->by_id, free);
}

bool sighting_is_mark(struct sighting sighting, unsigned mark)
{
    return sighting.event->kind == KERNEL_MARK && sighting.event->detail == mark;
}
