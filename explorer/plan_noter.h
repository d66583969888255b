/*
 * Notes the plan of a schedule as it runs, either by standing between the scheduler and another chooser,
 * or by being told each step. One noter serves any number of schedules, and reuses its memory.
 */
#pragma once

#include "explorer/plan.h"
#include "replayer/chooser.h"

struct plan_noter;

struct plan_noter *plan_noter_new(void);
void plan_noter_free(struct plan_noter *noter);

/*
 * Begins a new plan. Returns a chooser that asks `inner` and notes its answers. A caller that does its
 * own choosing passes NULL, ignores the result, and calls the next two functions instead.
 */
struct chooser *plan_noter_begin(struct plan_noter *noter, struct chooser *inner);

/* The step at `index` is taken. Only that step and the current one are looked at. */
void plan_noter_step(struct plan_noter *noter, const struct choice *choice, size_t index);

/* The step just taken is a notify that wakes this waiter. */
void plan_noter_wakeup(struct plan_noter *noter, uint64_t waiter_key);

/* The plan so far. It belongs to the noter, and changes with it. */
const struct plan *plan_noter_plan(const struct plan_noter *noter);
