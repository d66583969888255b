/* The default strategy: draws a policy for each schedule. All of them learn from each other's conflicts. */
#include "explorer/sampler.h"

#include "common/memory.h"

/*
 * Weighed by bench/strategies.c. Delays do best among many identical threads and make the fewest switches;
 * partial-order sampling does best on bugs that need many. PCT adds its guarantee, which does not depend on
 * which conflicts have been sampled.
 */
static const struct policy_share shares[] = {
    {&delay_policy, 4},
    {&pos_policy, 4},
    {&pct_policy, 2},
    {&random_policy, 1},
    /* Only with a capture. Half of the schedules stay unsteered, in case it misleads. */
    {&steering_policy, 11},
};

struct strategy *portfolio_new(const struct strategy_options *options)
{
    return sampler_new(options, shares, COUNT_OF(shares) - !options->steering);
}
