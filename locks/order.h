/*
 * Lock-order cycles: ways in which a run could have deadlocked, had its threads met differently.
 *
 * A *nesting* is a thread taking one lock while it holds another. Nestings form a cycle if each wants what
 * the next holds. The cycle counts only if its threads could all be at those places at once: they are
 * different threads, they hold no lock in common, and no start or join puts one before another.
 */
#pragma once

#include "timeline/reader.h"

enum {
    LOCK_CYCLE_LENGTH = 6,
    LOCK_CYCLES = 16,
};

struct lock_use {
    struct timeline_object lock;
    bool is_shared;
    const struct timeline_frame *stack;
};

struct nesting {
    uint32_t thread;
    uint64_t event;
    struct lock_use held;
    struct lock_use wanted;
};

struct lock_cycle {
    const struct nesting *nestings[LOCK_CYCLE_LENGTH];
    size_t length;
};

/* Cycles through the same lines of code are one. The shortest come first. */
struct lock_cycles {
    struct lock_cycle items[LOCK_CYCLES];
    size_t count;
    /* A limit was reached, so there may be others. */
    bool is_incomplete;
};

struct lock_order;

struct lock_order *lock_order_new(void);
void lock_order_free(struct lock_order *order);

/* Call it for each step that the reader gives. */
void lock_order_add(struct lock_order *order, const struct timeline_reader *reader,
                    const struct timeline_step *step);

/* They point into the order. */
struct lock_cycles lock_order_find_cycles(struct lock_order *order);
