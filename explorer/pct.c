/*
 * Probabilistic concurrency testing: threads keep their first priorities, except that at a few random
 * steps the running thread drops below all others. Only contested steps are counted, which makes each
 * window a larger share of the schedule.
 */
#include "explorer/sampler.h"

/* Schedules have 1 to this many drops, the fewer the more often, for bugs of depth 2 to 6. */
enum {
    MAX_DROPS = 5
};

/* One schedule in this many has none: a bug of depth 1 needs only the right order of threads. */
enum {
    NO_DROP_ODDS = 8
};

struct drops {
    uint32_t steps_taken;
    uint32_t count;
    uint32_t after[MAX_DROPS];
};

static void begin(struct sampler *sampler, void *state)
{
    struct drops *drops = state;
    struct dice *dice = sampler_dice(sampler);

    drops->count = dice_one_in(dice, NO_DROP_ODDS) ? 0 : 1 + dice_halving(dice, MAX_DROPS - 1);
    /* One more than expected, or a search that has seen no contested step would always drop at the first. */
    for (uint32_t i = 0; i < drops->count; i++)
        drops->after[i] = dice_below(dice, sampler_expected_steps(sampler) + 1);
}

static void take(struct sampler *sampler, void *state, const struct choice *choice, const struct step *step)
{
    struct drops *drops = state;

    (void)choice;
    for (uint32_t i = 0; i < drops->count; i++) {
        if (drops->after[i] == drops->steps_taken)
            sampler_demote(sampler, step->thread);
    }
    drops->steps_taken++;
}

const struct policy pct_policy = {.state_size = sizeof(struct drops), .begin = begin, .take = take};

struct strategy *pct_new(const struct strategy_options *options)
{
    static const struct policy_share share = {&pct_policy, 1};

    return sampler_new(options, &share, 1);
}
