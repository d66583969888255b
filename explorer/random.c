/* Random walk: after a contested step, any ready thread is as likely as any other to take the next. */
#include "explorer/sampler.h"

/*
 * A walk that draws at every step keeps threads abreast, and almost never lets one do much while another
 * stands still. So each schedule draws at one step in 1, 2, 4, and so on up to this power of two.
 */
enum {
    MAX_STRIDE_BITS = 5
};

struct walk {
    uint32_t stride;
};

static void begin(struct sampler *sampler, void *state)
{
    struct walk *walk = state;

    walk->stride = 1U << dice_below(sampler_dice(sampler), MAX_STRIDE_BITS + 1);
}

static void take(struct sampler *sampler, void *state, const struct choice *choice, const struct step *step)
{
    const struct walk *walk = state;

    (void)step;
    if (!dice_one_in(sampler_dice(sampler), walk->stride))
        return;
    for (size_t i = 0; i < choice->count; i++)
        sampler_shuffle(sampler, choice->steps[i].thread);
}

const struct policy random_policy = {.state_size = sizeof(struct walk), .begin = begin, .take = take};

struct strategy *random_new(const struct strategy_options *options)
{
    static const struct policy_share share = {&random_policy, 1};

    return sampler_new(options, &share, 1);
}
