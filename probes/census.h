/*
 * The census: the tasks of the watched process, and which of the schedule's threads each one is.
 *
 * The kernel reuses ids, so every fork makes a new task, and an id stands for the latest one to have it.
 * A task can be two threads, one after the other: the JVM shuts down on the task that ran main.
 */
#pragma once

#include "common/table.h"
#include "probes/event.h"
#include "schedules/manifest.h"

struct task {
    /* Counts from 0 in order of birth, so that each check can keep its own facts in an array. */
    uint32_t number;
    /* The thread that it last began as, or THREAD_NONE. */
    uint32_t thread;
    /* The thread that forked it, or THREAD_NONE. */
    uint32_t forker;
};

/* An event with its ids looked up. A task that the event does not name is NULL. */
struct sighting {
    const struct kernel_event *event;
    const struct task *task;
    const struct task *other;
};

/* Starts zeroed. */
struct census {
    struct table by_id;
    uint32_t task_count;
    uint64_t event_count;
};

/* Takes in the next event. The tasks in the result last until the next call. */
struct sighting census_note(struct census *census, const struct kernel_event *event);
void census_free(struct census *census);

bool sighting_is_mark(struct sighting sighting, unsigned mark);
