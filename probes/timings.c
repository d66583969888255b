#include "probes/timings.h"

#include "common/marks.h"
#include "common/memory.h"

#include <stdlib.h>

struct opening {
    bool is_open;
    uint32_t drops;
    uint64_t nanos;
};

/* A task's figures stay with it until it is known whose they are: it runs for a while before it begins. */
struct task_timings {
    uint32_t thread;
    struct opening openings[TIMING_KINDS];
    struct thread_timings figures;
};

struct timings {
    struct spans *spans;
    /* By the task's number. */
    struct task_timings **tasks;
    size_t task_capacity;
    struct thread_timings *threads;
    size_t thread_capacity;
    struct thread_timings others;
};

struct timings *timings_new(struct spans *spans)
{
    struct timings *timings = memory_new(1, sizeof *timings);

    timings->spans = spans;
    return timings;
}

void timings_free(struct timings *timings)
{
    for (size_t i = 0; i < timings->task_capacity; i++)
        free(timings->tasks[i]);
    free(timings->tasks);
    free(timings->threads);
    free(timings);
}

static struct task_timings *find_task(struct timings *timings, const struct task *task)
{
    timings->tasks =
        memory_grow(timings->tasks, &timings->task_capacity, task->number + 1, sizeof *timings->tasks);
    struct task_timings **place = &timings->tasks[task->number];

    if (!*place) {
        *place = memory_new(1, sizeof **place);
        (*place)->thread = THREAD_NONE;
    }
    return *place;
}

static void add_pair(struct distribution *distribution, uint64_t nanos)
{
    int bucket = nanos ? 63 - __builtin_clzll(nanos) : 0;

    distribution->count++;
    distribution->sum += nanos;
    if (nanos > distribution->maximum)
        distribution->maximum = nanos;
    distribution->histogram[bucket < HISTOGRAM_BUCKETS ? bucket : HISTOGRAM_BUCKETS - 1]++;
}

static void abandon_span(struct task_timings *task, enum span_kind kind)
{
    task->figures.of[kind].unmatched += task->openings[kind].is_open;
    task->openings[kind].is_open = false;
}

static void open_span(struct task_timings *task, enum span_kind kind, const struct kernel_event *event)
{
    abandon_span(task, kind);
    task->openings[kind] = (struct opening){true, event->drops, event->nanos};
}

static void close_span(struct timings *timings, struct task_timings *task, enum span_kind kind,
                       const struct kernel_event *event)
{
    struct opening *opening = &task->openings[kind];

    if (!opening->is_open || opening->drops != event->drops || event->nanos < opening->nanos) {
        abandon_span(task, kind);
        task->figures.of[kind].unmatched++;
        return;
    }
    struct span span = {kind, task->thread, opening->nanos, event->nanos - opening->nanos, 0, THREAD_NONE};

    opening->is_open = false;
    add_pair(&task->figures.of[kind], span.length);
    if (timings->spans && task->thread != THREAD_NONE)
        spans_add(timings->spans, span);
}

static void note_switch(struct timings *timings, struct sighting sighting)
{
    if (sighting.task) {
        struct task_timings *leaving = find_task(timings, sighting.task);

        close_span(timings, leaving, SPAN_ON_CPU, sighting.event);
        /* If it still seems queued, its arrival on the processor was missed. */
        abandon_span(leaving, SPAN_RUN_QUEUE);
        if (sighting.event->detail)
            open_span(leaving, SPAN_RUN_QUEUE, sighting.event);
    }
    if (sighting.other) {
        struct task_timings *arriving = find_task(timings, sighting.other);

        close_span(timings, arriving, SPAN_RUN_QUEUE, sighting.event);
        open_span(arriving, SPAN_ON_CPU, sighting.event);
    }
}

/* A task that is woken on its way to sleep is still on its processor, or in the queue if it was preempted. */
static void note_runnable(struct task_timings *task, const struct kernel_event *event)
{
    if (!task->openings[SPAN_ON_CPU].is_open && !task->openings[SPAN_RUN_QUEUE].is_open)
        open_span(task, SPAN_RUN_QUEUE, event);
}

static void hand_in(struct timings *timings, struct task_timings *task)
{
    struct thread_timings *total = &timings->others;

    if (task->thread != THREAD_NONE) {
        timings->threads =
            memory_grow(timings->threads, &timings->thread_capacity, task->thread + 1, sizeof *total);
        total = &timings->threads[task->thread];
    }
    thread_timings_add(total, &task->figures);
    task->figures = (struct thread_timings){0};
}

static void note_begin(struct timings *timings, const struct task *begun)
{
    struct task_timings *task = find_task(timings, begun);

    if (task->thread != THREAD_NONE)
        hand_in(timings, task);
    task->thread = begun->thread;
}

void timings_note(struct timings *timings, struct sighting sighting)
{
    const struct kernel_event *event = sighting.event;

    if (event->kind == KERNEL_SWITCH)
        note_switch(timings, sighting);
    else if (event->kind == KERNEL_RUNNABLE)
        note_runnable(find_task(timings, sighting.task), event);
    else if (event->kind == KERNEL_FUTEX && futex_command_waits(event->detail))
        open_span(find_task(timings, sighting.task), SPAN_FUTEX_WAIT, event);
    else if (event->kind == KERNEL_WAIT_OVER)
        close_span(timings, find_task(timings, sighting.task), SPAN_FUTEX_WAIT, event);
    else if (sighting_is_mark(sighting, MARK_BEGIN))
        note_begin(timings, sighting.task);
}

void timings_finish(struct timings *timings)
{
    for (size_t i = 0; i < timings->task_capacity; i++) {
        struct task_timings *task = timings->tasks[i];

        if (!task)
            continue;
        for (int kind = 0; kind < TIMING_KINDS; kind++)
            task->figures.of[kind].open += task->openings[kind].is_open;
        hand_in(timings, task);
    }
}

const struct thread_timings *timings_of(const struct timings *timings, uint32_t thread)
{
    if (thread == THREAD_NONE)
        return timings->others.was_seen ? &timings->others : NULL;
    return thread < timings->thread_capacity && timings->threads[thread].was_seen ? &timings->threads[thread]
                                                                                  : NULL;
}

void thread_timings_add(struct thread_timings *total, const struct thread_timings *part)
{
    total->was_seen = true;
    for (int kind = 0; kind < TIMING_KINDS; kind++) {
        struct distribution *to = &total->of[kind];
        const struct distribution *from = &part->of[kind];

        to->count += from->count;
        to->sum += from->sum;
        if (from->maximum > to->maximum)
            to->maximum = from->maximum;
        for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
            to->histogram[bucket] += from->histogram[bucket];
        to->unmatched += from->unmatched;
        to->open += from->open;
    }
}
