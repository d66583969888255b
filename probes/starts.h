/*
 * Whether each Thread.start in a recording has its fork: the thread ran on a task that its recorded parent
 * made, and each parent made its children in the recorded order. Forks by different parents are not
 * compared, because they may overtake each other.
 */
#pragma once

#include "probes/census.h"
#include "probes/testimony.h"

/* Starts zeroed. */
struct starts {
    /* By thread: its task as it was when the thread began. */
    struct start {
        bool has_begun;
        struct task task;
    } * threads;
    size_t capacity;
};

struct start_counts {
    uint64_t recorded;
    /* The others belong to threads that never ran, unless the kernel disagrees. */
    uint64_t confirmed;
};

void starts_note(struct starts *starts, struct sighting sighting);

/* The caller still has to allow for lost events. */
struct testimony starts_conclude(const struct starts *starts, const struct manifest *manifest,
                                 struct start_counts *counts);
void starts_free(struct starts *starts);
