#include "explorer/near.h"

#include "common/memory.h"
#include "explorer/plan_follower.h"
#include "explorer/plan_vary.h"
#include "explorer/tally.h"

#include <stdlib.h>

/* A schedule has 1 to this many changes, the fewer the more often. */
enum {
    MAX_CHANGES = 8
};

struct near {
    struct strategy strategy;
    struct strategy_options options;
    struct plan original;
    struct plan varied;
    struct plan_follower *follower;
    struct chooser *following;
    struct tally sites_seen;
};

static size_t choose(struct chooser *chooser, const struct choice *choice)
{
    struct near *near = (struct near *)chooser;
    size_t index = near->following->choose(near->following, choice);

    *tally_at(&near->sites_seen, choice->steps[index].site) = true;
    return index;
}

static size_t pick_waiter(struct chooser *chooser, const uint64_t *thread_keys, size_t count)
{
    struct near *near = (struct near *)chooser;

    return near->following->pick_waiter(near->following, thread_keys, count);
}

static void vary(struct near *near, struct dice *dice)
{
    struct plan *plan = &near->varied;
    uint32_t changes = 1 + dice_halving(dice, MAX_CHANGES - 1);
    bool guessed = false;

    for (struct turn *turn = plan->turns; turn != plan->turns + plan->turn_count; turn++) {
        if (turn->end == TURN_UNTIL_PLACE && !tally_get(&near->sites_seen, turn->place.site)) {
            plan_vary_length(turn, dice);
            guessed = true;
        }
    }
    for (uint32_t i = guessed; i < changes; i++)
        plan_vary(plan, dice);
}

static uint64_t begin(struct strategy *strategy, uint64_t schedule)
{
    struct near *near = (struct near *)strategy;
    uint64_t seed = strategy_seed(&near->options, schedule);

    plan_copy(&near->varied, &near->original);
    if (schedule > 0 && near->varied.turn_count)
        vary(near, &(struct dice){seed});
    near->following = plan_follower_begin(near->follower, &near->varied);
    return seed;
}

static bool end(struct strategy *strategy)
{
    (void)strategy;
    return true;
}

static void near_free(struct strategy *strategy)
{
    struct near *near = (struct near *)strategy;

    plan_free(&near->original);
    plan_free(&near->varied);
    plan_follower_free(near->follower);
    tally_free(&near->sites_seen);
    free(near);
}

struct strategy *near_new(const struct strategy_options *options, const struct plan *plan)
{
    struct near *near = memory_new(1, sizeof *near);

    near->strategy =
        (struct strategy){.chooser = {choose, pick_waiter}, .begin = begin, .end = end, .free = near_free};
    near->options = *options;
    near->follower = plan_follower_new();
    plan_copy(&near->original, plan);
    return &near->strategy;
}
