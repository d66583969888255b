#include "explorer/plan_noter.h"

#include "common/memory.h"
#include "explorer/steps.h"
#include "explorer/visits.h"

#include <stdlib.h>

struct plan_noter {
    struct chooser chooser;
    struct chooser *inner;
    struct plan plan;
    struct tally visits;
    struct place last_place;
};

static void end_turn(struct plan_noter *noter, struct turn *turn, const struct step *next)
{
    turn->end = next->readiness == STEP_READY ? TURN_UNTIL_PLACE : TURN_UNTIL_BLOCKED;
    turn->place = visits_place(&noter->visits, next);
}

static void begin_turn(struct plan_noter *noter, const struct step *step)
{
    struct turn turn = {.thread_key = step->thread_key, .end = TURN_UNTIL_END, .steps = 1};

    if (!step_is_awake(step))
        turn.start = step->readiness == STEP_TIMEOUT ? TURN_TIMES_OUT : TURN_WAKES_SPURIOUSLY;
    plan_add_turn(&noter->plan, turn);
}

void plan_noter_step(struct plan_noter *noter, const struct choice *choice, size_t index)
{
    struct plan *plan = &noter->plan;
    const struct step *step = &choice->steps[index];

    if (plan->truncated)
        return;

    struct turn *turn = plan->turn_count ? &plan->turns[plan->turn_count - 1] : NULL;
    if (turn && index == choice->current && step_is_awake(step)) {
        turn->steps += turn->steps < UINT32_MAX;
        turn->idle_steps += step->readiness == STEP_IDLE;
    } else {
        if (turn && choice->current != CHOICE_NONE)
            end_turn(noter, turn, &choice->steps[choice->current]);
        begin_turn(noter, step);
    }
    noter->last_place = visits_add(&noter->visits, step);
}

void plan_noter_wakeup(struct plan_noter *noter, uint64_t waiter_key)
{
    struct plan *plan = &noter->plan;

    if (plan->turn_count && !plan->truncated)
        plan_add_wakeup(plan, (struct wakeup){plan->turns[plan->turn_count - 1].thread_key, noter->last_place,
                                              waiter_key});
}

static size_t choose(struct chooser *chooser, const struct choice *choice)
{
    struct plan_noter *noter = (struct plan_noter *)chooser;
    size_t index = noter->inner->choose(noter->inner, choice);

    plan_noter_step(noter, choice, index);
    return index;
}

static size_t pick_waiter(struct chooser *chooser, const uint64_t *thread_keys, size_t count)
{
    struct plan_noter *noter = (struct plan_noter *)chooser;
    size_t index = noter->inner->pick_waiter(noter->inner, thread_keys, count);

    plan_noter_wakeup(noter, thread_keys[index]);
    return index;
}

struct plan_noter *plan_noter_new(void)
{
    struct plan_noter *noter = memory_new(1, sizeof *noter);

    noter->chooser = (struct chooser){choose, pick_waiter};
    return noter;
}

void plan_noter_free(struct plan_noter *noter)
{
    if (!noter)
        return;
    plan_free(&noter->plan);
    tally_free(&noter->visits);
    free(noter);
}

struct chooser *plan_noter_begin(struct plan_noter *noter, struct chooser *inner)
{
    noter->inner = inner;
    plan_clear(&noter->plan);
    tally_clear(&noter->visits);
    return &noter->chooser;
}

const struct plan *plan_noter_plan(const struct plan_noter *noter)
{
    return &noter->plan;
}
