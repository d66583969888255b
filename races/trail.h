/*
 * The trail: the latest steps of a replay, and the races among them that the recording left open.
 *
 * A step is an event or a plain access. A recorded turn lasted, in real time, from its own ticket to
 * its thread's next one. So two racing accesses can have happened the other way round only if the later
 * one's turn began before the earlier one's thread had its next. The trail keeps only such races.
 *
 * It takes no lock, and its memory is bounded: old steps and old races are forgotten.
 */
#pragma once

#include "common/mending.h"

struct trail_step {
    const struct site *site;
    /* What it acts on, or 0 for nothing. For the start of a thread, the child's index. */
    uint64_t location;
    /* The trail fills in `repeats`. */
    struct moment moment;
    /* The turn that began the recorded turn of its thread's latest event. Flips split recorded turns. */
    uint64_t recorded_turn;
    uint32_t thread;
    /* It is in a class's initialiser, which comes before every use of the class. */
    bool is_initialising;
    bool is_shutdown_thread;
    bool is_element;
    /* The trail's own: the recorder ordered it, and which thread has raced with it, counted from 1. */
    bool is_ordered;
    uint32_t last_rival;
};

/* Steps are numbered from 0 in the order that they were added. */
struct trail_race {
    uint64_t earlier;
    uint64_t later;
    /* Of one of the two, at which the access is plain. It outlasts the steps. */
    const struct site *site;
};

struct trail;

/* It keeps 2^step_bits steps. */
struct trail *trail_new(unsigned step_bits);
void trail_free(struct trail *trail);

/* Returns false, and keeps no step, for a read of what its thread has just read and nothing has changed. */
bool trail_add(struct trail *trail, struct trail_step step);

/* NULL for a step that is forgotten or still to come. */
const struct trail_step *trail_step(const struct trail *trail, uint64_t number);

/* The latest race has age 0. NULL if there is none so old. */
const struct trail_race *trail_race(const struct trail *trail, size_t age);
