#include "probes/wakeups.h"

#include "common/marks.h"
#include "common/memory.h"

#include <stdlib.h>

struct blocker {
    /* The word of the task's latest futex call if that was a wait that is not over, or a wake. Else 0. */
    uint64_t waiting_on;
    uint64_t waking;

    /* The blocking call that it is in, which counts as ENDING_UNKNOWN for now. */
    bool is_blocked;
    bool has_waited;
    uint32_t drops;
    struct span span;
};

static struct blocker *find_task(struct wakeups *wakeups, const struct task *task)
{
    wakeups->tasks =
        memory_grow(wakeups->tasks, &wakeups->capacity, task->number + 1, sizeof *wakeups->tasks);
    return &wakeups->tasks[task->number];
}

static void note_block(struct wakeups *wakeups, struct sighting sighting, enum span_kind kind)
{
    const struct kernel_event *event = sighting.event;

    *find_task(wakeups, sighting.task) = (struct blocker){
        .is_blocked = true,
        .drops = event->drops,
        .span = {kind, sighting.task->thread, event->nanos, 0, event->address, THREAD_NONE},
    };
    wakeups->counts[kind][ENDING_UNKNOWN]++;
}

static void note_resume(struct wakeups *wakeups, struct sighting sighting)
{
    struct blocker *task = find_task(wakeups, sighting.task);
    uint64_t *counts = wakeups->counts[task->span.kind];

    if (task->is_blocked && task->drops == sighting.event->drops) {
        counts[ENDING_UNKNOWN]--;
        if (task->span.waker != THREAD_NONE)
            counts[ENDING_WOKEN_BY_THREAD]++;
        else
            counts[task->has_waited ? ENDING_OTHER_WAIT : ENDING_NO_WAIT]++;
        task->span.length = sighting.event->nanos - task->span.start;
        spans_add(wakeups->spans, task->span);
    }
    task->is_blocked = false;
}

static void note_futex(struct blocker *task, const struct kernel_event *event)
{
    task->waiting_on = futex_command_waits(event->detail) ? event->address : 0;
    task->waking = futex_command_wakes(event->detail) ? event->address : 0;
    task->has_waited |= task->waiting_on != 0;
}

/* The first waker counts. A later one only lets go of a lock that the woken thread needs on its way out. */
static void note_waking(struct wakeups *wakeups, struct sighting sighting)
{
    uint64_t word = find_task(wakeups, sighting.task)->waking;
    struct blocker *woken = find_task(wakeups, sighting.other);

    if (word && word == woken->waiting_on && woken->span.waker == THREAD_NONE)
        woken->span.waker = sighting.task->thread;
}

void wakeups_note(struct wakeups *wakeups, struct sighting sighting)
{
    if (sighting.event->kind == KERNEL_FUTEX)
        note_futex(find_task(wakeups, sighting.task), sighting.event);
    else if (sighting.event->kind == KERNEL_WAIT_OVER)
        find_task(wakeups, sighting.task)->waiting_on = 0;
    else if (sighting.event->kind == KERNEL_WAKING)
        note_waking(wakeups, sighting);
    else if (sighting_is_mark(sighting, MARK_PARK))
        note_block(wakeups, sighting, SPAN_PARK);
    else if (sighting_is_mark(sighting, MARK_WAIT))
        note_block(wakeups, sighting, SPAN_WAIT);
    else if (sighting_is_mark(sighting, MARK_SLEEP))
        note_block(wakeups, sighting, SPAN_SLEEP);
    else if (sighting_is_mark(sighting, MARK_RESUME))
        note_resume(wakeups, sighting);
}

void wakeups_free(struct wakeups *wakeups)
{
    free(wakeups->tasks);
    wakeups->tasks = NULL;
    wakeups->capacity = 0;
}
