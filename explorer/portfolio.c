/* The default strategy: draws a policy for each schedule. All of them learn from each other's conflicts. */
#include "explorer/sampler.h"

#include "common/memory.h"

/*
 * Delays get the largest share, since they alone keep their odds on long schedules and among many threads.
 * They and PCT also make the fewest switches. The other two cover bugs that need many.
 */
static const struct policy_share shares[] = {
    {&delay_policy, 5},
    {&pct_policy, 2},
    {&pos_policy, 2},
    {&random_policy, 1},
};

struct strategy *portfolio_new(const struct strategy_options *options)
{
    return sampler_new(options, shares, COUNT_OF(shares));
}
