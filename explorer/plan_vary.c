#include "explorer/plan_vary.h"

#include "common/memory.h"

enum {
    /* A turn's length changes by up to 2, 4, 8 and so on, with falling odds, up to this many doublings. */
    MAX_SHIFT_DOUBLINGS = 8,
    /* One added turn in this many begins with a spurious wake-up, if its thread happens to wait. */
    SPURIOUS_ODDS = 8,
};

static size_t any_turn(const struct plan *plan, struct dice *dice)
{
    return dice_below(dice, plan->turn_count);
}

/* A turn that ends in a preemption if there is one, because those are what a failure hangs on. */
static size_t any_preempted_turn(const struct plan *plan, struct dice *dice)
{
    size_t index = any_turn(plan, dice);
    uint32_t seen = 0;

    for (size_t i = 0; i < plan->turn_count; i++) {
        if (turn_is_cut_short(&plan->turns[i]) && dice_one_in(dice, ++seen))
            index = i;
    }
    return index;
}

void plan_vary_length(struct turn *turn, struct dice *dice)
{
    uint32_t shift = dice_below(dice, (2U << dice_halving(dice, MAX_SHIFT_DOUBLINGS)) + 1);

    turn->end = TURN_UNTIL_COUNT;
    if (dice_one_in(dice, 2))
        turn->steps += shift;
    else
        turn->steps = turn->steps > shift ? turn->steps - shift : 1;
}

static void move_preemption(struct plan *plan, struct dice *dice)
{
    plan_vary_length(&plan->turns[any_preempted_turn(plan, dice)], dice);
}

static void remove_preemption(struct plan *plan, struct dice *dice)
{
    plan->turns[any_preempted_turn(plan, dice)].end = TURN_UNTIL_END;
}

/* Splits a turn, and lets another thread run in the gap. */
static void add_preemption(struct plan *plan, struct dice *dice)
{
    size_t index = any_turn(plan, dice);
    struct turn head = plan->turns[index];
    struct turn intruder = plan->turns[any_turn(plan, dice)];

    head.end = TURN_UNTIL_COUNT;
    head.steps = 1 + dice_below(dice, head.steps);
    intruder.start = dice_one_in(dice, SPURIOUS_ODDS) ? TURN_WAKES_SPURIOUSLY : TURN_TIMES_OUT;
    intruder.end = dice_one_in(dice, 2) ? TURN_UNTIL_END : TURN_UNTIL_COUNT;
    intruder.steps = 1 + dice_below(dice, intruder.steps);
    plan_insert_turn(plan, index, intruder);
    plan_insert_turn(plan, index, head);
}

static void move_turn(struct plan *plan, struct dice *dice)
{
    size_t index = any_turn(plan, dice);
    struct turn turn = plan->turns[index];

    plan_remove_turns(plan, index, 1);
    plan_insert_turn(plan, dice_below(dice, plan->turn_count + 1), turn);
}

static void drop_turn(struct plan *plan, struct dice *dice)
{
    plan_remove_turns(plan, any_turn(plan, dice), 1);
}

static void redirect_notify(struct plan *plan, struct dice *dice)
{
    uint64_t waiter_key = plan->turns[any_turn(plan, dice)].thread_key;

    plan->wakeups[dice_below(dice, plan->wakeup_count)].waiter_key = waiter_key;
}

void plan_vary(struct plan *plan, struct dice *dice)
{
    /* The last applies only to a plan with wake-ups. */
    static void (*const changes[])(struct plan *, struct dice *) = {
        move_preemption, remove_preemption, add_preemption, move_turn, drop_turn, redirect_notify,
    };

    if (plan->turn_count)
        changes[dice_below(dice, COUNT_OF(changes) - !plan->wakeup_count)](plan, dice);
}
