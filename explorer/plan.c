#include "explorer/plan.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

void plan_free(struct plan *plan)
{
    free(plan->turns);
    free(plan->wakeups);
    *plan = (struct plan){0};
}

void plan_clear(struct plan *plan)
{
    plan->turn_count = 0;
    plan->wakeup_count = 0;
    plan->truncated = false;
}

void plan_copy(struct plan *plan, const struct plan *original)
{
    plan_clear(plan);
    for (size_t i = 0; i < original->turn_count; i++)
        plan_add_turn(plan, original->turns[i]);
    for (size_t i = 0; i < original->wakeup_count; i++)
        plan_add_wakeup(plan, original->wakeups[i]);
    plan->truncated = original->truncated;
}

void plan_add_turn(struct plan *plan, struct turn turn)
{
    if (plan->turn_count == PLAN_MAX_ITEMS) {
        plan->truncated = true;
        return;
    }
    plan->turns = memory_grow(plan->turns, &plan->turn_capacity, plan->turn_count + 1, sizeof turn);
    plan->turns[plan->turn_count++] = turn;
}

void plan_add_wakeup(struct plan *plan, struct wakeup wakeup)
{
    if (plan->wakeup_count == PLAN_MAX_ITEMS) {
        plan->truncated = true;
        return;
    }
    plan->wakeups = memory_grow(plan->wakeups, &plan->wakeup_capacity, plan->wakeup_count + 1, sizeof wakeup);
    plan->wakeups[plan->wakeup_count++] = wakeup;
}

void plan_insert_turn(struct plan *plan, size_t index, struct turn turn)
{
    plan_add_turn(plan, turn);
    if (index == plan->turn_count)
        return;
    memmove(&plan->turns[index + 1], &plan->turns[index], (plan->turn_count - 1 - index) * sizeof turn);
    plan->turns[index] = turn;
}

void plan_remove_turns(struct plan *plan, size_t first, size_t count)
{
    plan->turn_count -= count;
    memmove(&plan->turns[first], &plan->turns[first + count],
            (plan->turn_count - first) * sizeof *plan->turns);
}

bool plan_turn_preempts(const struct plan *plan, size_t index)
{
    if (plan->turns[index].start == TURN_WAKES_SPURIOUSLY)
        return true;
    return index > 0 && turn_is_cut_short(&plan->turns[index - 1]);
}

size_t plan_preemptions(const struct plan *plan)
{
    size_t count = 0;

    for (size_t i = 0; i < plan->turn_count; i++)
        count += plan_turn_preempts(plan, i);
    return count;
}
