/*
 * A chooser that follows a plan as far as the program allows.
 *
 * It skips a turn whose thread is missing, cannot run, or is already past the turn's place. A thread
 * that never reaches the place runs until it blocks, or has run far longer than the plan says. Once the
 * plan is used up, threads take turns fairly, and only one that would starve the others is preempted.
 */
#pragma once

#include "explorer/plan.h"
#include "replayer/chooser.h"

struct plan_follower;

struct plan_follower *plan_follower_new(void);
void plan_follower_free(struct plan_follower *follower);

/* Returns the chooser for one schedule, during which the plan must not change. */
struct chooser *plan_follower_begin(struct plan_follower *follower, const struct plan *plan);
