/*
 * The systematic strategy: a depth-first search over all schedules with no preemption, then over those with
 * at most one, and so on. Each schedule repeats the last one's choices up to the deepest that has an option
 * left. Switches after a thread blocks, timeouts and a notify's waiter are free; a spurious wake-up counts
 * as a preemption.
 *
 * The usual partial-order reductions are unsound under a bound, because the one order that they keep may
 * need more preemptions than one that they drop. These two are sound:
 *
 *  - It does not preempt before an event that has no rival (rivals.h).
 *  - It does not enter a state (trace_hash.h) that it has entered before, with the same thread running and
 *    at least as many preemptions to spare.
 */
#pragma once

#include "explorer/strategy.h"

struct strategy *systematic_new(const struct strategy_options *options);
