/*
 * The `near` strategy: searches around a plan, to check a fix on which an old schedule no longer fits.
 *
 * Schedule 0 follows the plan as it is. Each later one makes a few random changes to it first: it moves,
 * adds or removes a preemption, or reorders turns. A turn that ends at a site which the program has
 * never shown ends after about as many steps as it used to take.
 */
#pragma once

#include "explorer/plan.h"
#include "explorer/strategy.h"

/* Copies the plan. */
struct strategy *near_new(const struct strategy_options *options, const struct plan *plan);
