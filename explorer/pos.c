/*
 * Partial-order sampling: each contested step has a random priority, which is drawn again only when a step
 * that conflicts with it is taken. A step with a low priority thus waits out any amount of unrelated work.
 */
#include "explorer/sampler.h"

#include "explorer/steps.h"

static void take(struct sampler *sampler, void *state, const struct choice *choice, const struct step *step)
{
    (void)state;
    sampler_shuffle(sampler, step->thread);
    for (size_t i = 0; i < choice->count; i++) {
        if (steps_conflict(step, &choice->steps[i]))
            sampler_shuffle(sampler, choice->steps[i].thread);
    }
}

const struct policy pos_policy = {.take = take};

struct strategy *pos_new(const struct strategy_options *options)
{
    static const struct policy_share share = {&pos_policy, 1};

    return sampler_new(options, &share, 1);
}
