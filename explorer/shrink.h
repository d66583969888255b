/*
 * Shrinking: reduces a failing plan to the fewest preemptions, and then the fewest turns, that it can
 * find which still give the same failure.
 *
 * It edits the plan, follows the result, and if the failure recurs notes what really ran. It keeps that
 * if it is simpler. Edits apply to the whole plan first, then to single threads, halves, quarters and so
 * on, so the number of runs grows with the logarithm of the plan's length where few turns matter.
 */
#pragma once

#include "explorer/plan.h"
#include "replayer/chooser.h"

struct shrink_target {
    /* Runs one schedule under this chooser, and returns true if the same failure recurred. */
    bool (*fails)(void *context, struct chooser *chooser);
    /* Asked before each run. Returns false once the budget is spent. */
    bool (*may_run)(void *context);
    void *context;
};

/*
 * Replaces the plan with the simplest that was seen to fail, which need not be the last one run.
 * Returns false, and leaves the plan alone, if no run failed.
 */
bool shrink_plan(struct plan *plan, const struct shrink_target *target);
