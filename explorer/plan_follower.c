#include "explorer/plan_follower.h"

#include "common/memory.h"
#include "explorer/fairness.h"
#include "explorer/visits.h"

#include <stdlib.h>

struct plan_follower {
    struct chooser chooser;
    const struct plan *plan;
    size_t next_turn;
    /* The turn under way, or NULL, and how far it has come. */
    const struct turn *turn;
    uint64_t steps;
    uint64_t idle_steps;
    struct tally visits;
    /* There has been a second thread, so visits count as they did for the plan's places. */
    bool has_company;
    /* From a notify's event to its wake-up, counting from 1. */
    struct tally wakeup_index;
    uint64_t last_thread_key;
    struct place last_place;
    struct fairness fairness;
};

/* True if the thread stands at the turn's place, or has been there already. */
static bool has_arrived(const struct plan_follower *follower, const struct turn *turn,
                        const struct step *step)
{
    if (turn->end != TURN_UNTIL_PLACE || !follower->has_company)
        return false;

    uint32_t visits = visits_get(&follower->visits, turn->thread_key, turn->place.site);
    return visits > turn->place.visits || (visits == turn->place.visits && step->site == turn->place.site);
}

static bool has_rival(const struct choice *choice)
{
    for (size_t i = 0; i < choice->count; i++) {
        if (i != choice->current && choice->steps[i].readiness != STEP_BLOCKED)
            return true;
    }
    return false;
}

static bool turn_goes_on(const struct plan_follower *follower, const struct choice *choice)
{
    const struct step *step = choice_current(choice);
    const struct turn *turn = follower->turn;

    if (!turn || !step || !step_is_awake(step))
        return false;
    /* A fresh JVM has work of its own that can be long, or look like spinning. It must not use up turns. */
    if (!has_arrived(follower, turn, step) && !has_rival(choice))
        return true;
    if (step->readiness == STEP_IDLE && follower->idle_steps >= turn->idle_steps)
        return false;

    uint64_t limit =
        turn->end == TURN_UNTIL_COUNT ? turn->steps : 2 * (uint64_t)turn->steps + FAIRNESS_PATIENCE;
    return follower->steps < limit && !has_arrived(follower, turn, step);
}

static bool may_start(const struct turn *turn, const struct step *step)
{
    return step_is_awake(step) || (step->readiness == STEP_TIMEOUT && turn->start == TURN_TIMES_OUT) ||
           (step->readiness == STEP_SPURIOUS && turn->start == TURN_WAKES_SPURIOUSLY);
}

/* Begins the next turn that can be taken, and returns its first step; or CHOICE_NONE if there is none. */
static size_t begin_turn(struct plan_follower *follower, const struct choice *choice)
{
    follower->steps = 0;
    follower->idle_steps = 0;
    while (follower->next_turn < follower->plan->turn_count) {
        const struct turn *turn = follower->turn = &follower->plan->turns[follower->next_turn++];
        for (size_t i = 0; i < choice->count; i++) {
            const struct step *step = &choice->steps[i];
            if (step->thread_key == turn->thread_key && may_start(turn, step) &&
                !has_arrived(follower, turn, step))
                return i;
        }
    }
    follower->turn = NULL;
    return CHOICE_NONE;
}

static size_t choose(struct chooser *chooser, const struct choice *choice)
{
    struct plan_follower *follower = (struct plan_follower *)chooser;
    size_t index = choice->current;

    follower->has_company |= choice->count > 1;
    if (turn_goes_on(follower, choice))
        follower->idle_steps += choice->steps[index].readiness == STEP_IDLE;
    else if ((index = begin_turn(follower, choice)) == CHOICE_NONE)
        index = fairness_choose(&follower->fairness, choice);

    follower->steps++;
    follower->last_thread_key = choice->steps[index].thread_key;
    follower->last_place = visits_add(&follower->visits, &choice->steps[index]);
    fairness_note(&follower->fairness, choice, index);
    return index;
}

static size_t pick_waiter(struct chooser *chooser, const uint64_t *thread_keys, size_t count)
{
    const struct plan_follower *follower = (struct plan_follower *)chooser;
    uint32_t number =
        tally_get(&follower->wakeup_index, visits_event(follower->last_thread_key, follower->last_place));

    for (size_t i = 0; number && i < count; i++) {
        if (thread_keys[i] == follower->plan->wakeups[number - 1].waiter_key)
            return i;
    }
    return 0;
}

struct plan_follower *plan_follower_new(void)
{
    struct plan_follower *follower = memory_new(1, sizeof *follower);

    follower->chooser = (struct chooser){choose, pick_waiter};
    return follower;
}

void plan_follower_free(struct plan_follower *follower)
{
    if (!follower)
        return;
    tally_free(&follower->visits);
    tally_free(&follower->wakeup_index);
    fairness_free(&follower->fairness);
    free(follower);
}

struct chooser *plan_follower_begin(struct plan_follower *follower, const struct plan *plan)
{
    follower->plan = plan;
    follower->next_turn = 0;
    follower->turn = NULL;
    follower->has_company = false;
    tally_clear(&follower->visits);
    tally_clear(&follower->wakeup_index);
    fairness_begin(&follower->fairness);
    for (size_t i = 0; i < plan->wakeup_count; i++)
        *tally_at(&follower->wakeup_index,
                  visits_event(plan->wakeups[i].thread_key, plan->wakeups[i].place)) = i + 1;
    return &follower->chooser;
}
