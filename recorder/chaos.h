/*
 * Chaos: delays that make a recorded run take unusual orders.
 *
 * With it, the rewriter puts a step (rewriter/steps.h) wherever the program's own code is about to touch
 * what threads can share, and a thread may be held up there. A window between two steps is usually
 * microseconds wide; a delay inside it lets the other threads pass through.
 *
 * A site is delayed less the more often it has run, so rare code is disturbed as much as hot loops are.
 * Some threads are delayed more than others, so that one can fall far behind.
 * No one length suits every program, so each run draws its longest delay from a wide range.
 */
#pragma once

#include "common/site.h"

struct chaos;

/* `now` reads a clock in nanoseconds. */
struct chaos *chaos_new(uint64_t seed, int64_t (*now)(void));
void chaos_free(struct chaos *chaos);

/*
 * For how many nanoseconds to hold up the thread that has reached this site; usually 0. Any thread may call
 * it. All delays together take at most CHAOS_ALLOWANCE_MILLIS and half of the time so far, and one delay
 * more.
 */
int64_t chaos_delay(struct chaos *chaos, uint32_t thread, site_id site);

enum {
    CHAOS_ALLOWANCE_MILLIS = 500
};
