/*
 * A hash of the steps taken so far that is the same for two orders exactly if they differ only in steps
 * that commute. Such orders leave the program in the same state.
 *
 * A step's hash covers the steps that it depends on: its thread's last, the last write to its location and,
 * if it writes, the reads since. The trace's hash is the sum over its steps. Locations themselves stay out
 * of it, so hashes from different schedules can be compared.
 */
#pragma once

#include "explorer/tally.h"
#include "replayer/chooser.h"

/* A zeroed one is ready for its first schedule. */
struct trace_hash {
    uint64_t sum;
    /* The sum after the last barrier. */
    uint64_t barrier;
    /* From a thread's key, or a location, to its entry in `chains`, counting from 1. */
    struct tally threads;
    struct tally locations;
    struct trace_chain {
        uint64_t last;
        uint64_t reads;
    } * chains;
    size_t chain_count;
    size_t chain_capacity;
};

void trace_hash_begin(struct trace_hash *trace);
void trace_hash_free(struct trace_hash *trace);

/* True if the step can depend on any other, whatever their locations: it moves the clock, for example. */
bool trace_step_is_barrier(const struct step *step);

/* What `sum` would be after this step. */
uint64_t trace_hash_peek(const struct trace_hash *trace, const struct step *step);

void trace_hash_add(struct trace_hash *trace, const struct step *step);

/* This thread's last step, a notify, woke that waiter. */
void trace_hash_add_wakeup(struct trace_hash *trace, uint64_t thread_key, uint64_t waiter_key);
