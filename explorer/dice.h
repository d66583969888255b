/*
 * A stream of pseudo-random numbers (SplitMix64). A strategy may draw several before every event, so
 * these are inlined where random_mix() is a library call.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define DICE_STRIDE UINT64_C(0x9e3779b97f4a7c15)

/* Any state is a good seed. */
struct dice {
    uint64_t state;
};

/* Spreads every bit of the two values over the result. Their order matters. */
static inline uint64_t dice_hash(uint64_t first, uint64_t second)
{
    uint64_t bits = (first + 1) * DICE_STRIDE ^ second;

    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint32_t dice_roll(struct dice *dice)
{
    return dice_hash(dice->state++, 0) >> 32;
}

/* From 0 to limit - 1; 0 if the limit is. */
static inline uint32_t dice_below(struct dice *dice, uint32_t limit)
{
    return (uint64_t)dice_roll(dice) * limit >> 32;
}

/* Odds of 0 mean never. */
static inline bool dice_one_in(struct dice *dice, uint32_t odds)
{
    return odds && dice_below(dice, odds) == 0;
}

/* From 0 to `most`, which is below 32. Each value is half as likely as the one before. */
static inline uint32_t dice_halving(struct dice *dice, uint32_t most)
{
    return __builtin_ctz(dice_roll(dice) | UINT32_C(1) << most);
}
