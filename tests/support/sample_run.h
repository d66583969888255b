/*
 * A made-up schedule with a timeline in it, for the tests and benchmarks of the views.
 *
 * Its workers take locks and release them in any order, block, wait, race and call traced methods, at
 * lines 1 to SAMPLE_LINES of shop/Till.java. In the end the first worker throws.
 */
#pragma once

#include "schedules/spans.h"

enum {
    SAMPLE_LINES = 60,
    /* Step N is event N, and comes N times this many nanoseconds after the start. */
    SAMPLE_STEP_NANOS = 1000,
};

struct sample_run {
    uint64_t seed;
    uint32_t workers;
    /* How many there are before the failure, and after it. */
    uint64_t steps;
    uint64_t later_steps;
    /* If not NULL, this is in every name and message. */
    const char *text;
    /* The kernel's, if there are any. */
    struct spans spans;
};

void sample_run_write(const char *path, const struct sample_run *run);
