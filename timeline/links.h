/*
 * What a reader keeps of the steps so far, to give each new one its `since` and `after`.
 *
 * The latest write or release of each location is in a table of fixed size. One that has been displaced
 * costs an edge, and never gives a wrong one.
 */
#pragma once

#include "timeline/timeline.h"

struct thread_links {
    char *name;
    struct timeline_step *holds;
    size_t hold_count;
    size_t hold_capacity;
    /* The entries of the traced methods that it is in. */
    struct timeline_link *calls;
    size_t call_count;
    size_t call_capacity;
    /* Its OP_BLOCK, or the step that began its wait. */
    struct timeline_link waiting;
    enum timeline_op waiting_op;
    bool has_limit;
    uint32_t joined;
    /* The latest step that started, unparked or interrupted it. */
    struct timeline_link prompt;
    struct timeline_link end;
    struct timeline_step *stuck;
};

/* A zeroed one is empty. */
struct links {
    /* NULL for a thread that no item has named, so that a high index costs little. */
    struct thread_links **threads;
    size_t thread_count;
    size_t thread_capacity;
    /* How many holds and calls there is room for, in all threads together. */
    size_t open_spans;
    struct location *locations;
    /* No notify or unpark is missing, so a wait with a limit that ends without one has timed out. */
    bool has_every_cause;
};

/* Adds the thread if it is new. */
struct thread_links *links_thread(struct links *links, uint32_t thread);
void links_add(struct links *links, struct timeline_step *step);
void links_free(struct links *links);
