/*
 * Delays at conflicts: picks events that conflicted in earlier schedules, and holds a thread back at or just
 * after each while the others run on. Its odds depend on how many kinds of conflict there are, where PCT's
 * depend on the length of the schedule.
 *
 * A trap catches either the one thread that made the event, or every thread that comes to the site with
 * the same history. The second kind stops 99 identical writers halfway, so that a lone reader sees the gap.
 */
#include "explorer/sampler.h"

#include "explorer/steps.h"

enum {
    /* Schedules have 1 to this many traps, the fewer the more often. */
    MAX_TRAPS = 4,
    /* A window often opens a step or two after the conflict that gives it away. */
    MAX_LAG = 3,
    /* One trap in this many lets its thread go early, after up to so many conflicting steps of others. */
    EARLY_RELEASE_ODDS = 3,
    MAX_RIVAL_STEPS = 6,
    /* One trap in this many catches every thread. From MANY_THREADS on the odds are reversed, since the
     * others would soon close a window that one of them holds open. */
    CROWD_ODDS = 3,
    MANY_THREADS = 12,
};

struct trap {
    struct sighting target;
    bool catches_all;
    /* How many more contested steps a caught thread takes before it is held. */
    uint32_t lag;
    /* How many conflicting steps release it; 0 to hold it for as long as any other thread is ready. */
    uint32_t rival_steps;

    /* The thread that was caught last. */
    enum {
        TRAP_EMPTY,
        TRAP_CLOSING,
        TRAP_HOLDING
    } phase;
    struct step caught;
    uint32_t countdown;
};

struct traps {
    uint32_t count;
    struct trap list[MAX_TRAPS];
};

static void begin(struct sampler *sampler, void *state)
{
    struct traps *traps = state;
    struct dice *dice = sampler_dice(sampler);
    uint32_t wanted = 1 + dice_halving(dice, MAX_TRAPS - 1);
    bool has_many = sampler_expected_threads(sampler) >= MANY_THREADS;

    for (; traps->count < wanted; traps->count++) {
        struct trap *trap = &traps->list[traps->count];
        if (!conflicts_sample(sampler_conflicts(sampler), dice, &trap->target))
            return;
        trap->catches_all = dice_one_in(dice, CROWD_ODDS) != has_many;
        trap->lag = dice_halving(dice, MAX_LAG);
        if (dice_one_in(dice, EARLY_RELEASE_ODDS))
            trap->rival_steps = 1 + dice_halving(dice, MAX_RIVAL_STEPS - 1);
    }
}

static bool catches(const struct sampler *sampler, const struct trap *trap, const struct step *step)
{
    if (step->site != trap->target.place.site)
        return false;

    struct sighting sighting = sampler_sight(sampler, step);
    if (trap->catches_all)
        return sighting.history == trap->target.history;
    return sighting.thread_key == trap->target.thread_key &&
           sighting.place.visits == trap->target.place.visits;
}

static void arrive(struct sampler *sampler, void *state, const struct step *step)
{
    struct traps *traps = state;

    for (struct trap *trap = traps->list; trap < traps->list + traps->count; trap++) {
        bool closing = trap->phase == TRAP_CLOSING && trap->caught.thread == step->thread;
        if (!closing && !catches(sampler, trap, step))
            continue;

        trap->caught = *step;
        trap->countdown = closing ? trap->countdown - 1 : trap->lag;
        trap->phase = trap->countdown ? TRAP_CLOSING : TRAP_HOLDING;
        if (trap->phase == TRAP_HOLDING) {
            trap->countdown = trap->rival_steps;
            sampler_demote(sampler, step->thread);
        }
    }
}

static void take(struct sampler *sampler, void *state, const struct choice *choice, const struct step *step)
{
    struct traps *traps = state;

    (void)choice;
    for (struct trap *trap = traps->list; trap < traps->list + traps->count; trap++) {
        if (trap->phase != TRAP_HOLDING)
            continue;
        if (step->thread == trap->caught.thread) {
            trap->phase = TRAP_EMPTY;
        } else if (trap->countdown && steps_conflict(step, &trap->caught) && --trap->countdown == 0) {
            trap->phase = TRAP_EMPTY;
            sampler_promote(sampler, trap->caught.thread);
        }
    }
}

const struct policy delay_policy = {
    .state_size = sizeof(struct traps), .begin = begin, .arrive = arrive, .take = take};

struct strategy *delay_new(const struct strategy_options *options)
{
    static const struct policy_share share = {&delay_policy, 1};

    return sampler_new(options, &share, 1);
}
