/* Seeded random choices for property tests. One seed always gives the same ones. */
#pragma once

#include "common/random.h"

struct dice {
    uint64_t seed;
    uint64_t rolls;
};

static inline uint64_t dice_word(struct dice *dice)
{
    return random_mix(dice->seed, dice->rolls++);
}

static inline uint32_t dice_below(struct dice *dice, uint32_t bound)
{
    return (uint32_t)(dice_word(dice) % bound);
}

/* Fills `text` with a string of any bytes, rich in those that parsers trip over. */
static inline const char *dice_text(struct dice *dice, char *text, size_t size)
{
    static const char awkward[] =
        "%\\,=\"'#:[] \n\r\t\033\x7f\xc0\xc2\xe2\xed\xef\xf0\x80\x85\x9b\xa0\xa8\xbb\xbf";
    size_t length = dice_below(dice, (uint32_t)size);

    for (size_t i = 0; i < length; i++)
        text[i] = dice_below(dice, 3) ? awkward[dice_below(dice, sizeof awkward - 1)]
                                      : (char)(1 + dice_below(dice, UINT8_MAX));
    text[length] = '\0';
    return text;
}

/* A number like those that runs give: small, repeated, counting up, a clock's, or anything at all. */
static inline int64_t dice_value(struct dice *dice)
{
    static const int64_t edges[] = {INT64_MIN, INT64_MAX, INT32_MIN, INT32_MAX, INT32_MAX + INT64_C(1), -1};

    switch (dice_below(dice, 6)) {
    case 0:
        return dice_below(dice, 3);
    case 1:
        return (int32_t)random_mix(0, dice_below(dice, 50));
    case 2:
        return (int64_t)dice->rolls;
    case 3:
        return (int64_t)((uint64_t)(1 + dice_below(dice, 6)) << 44 | dice->rolls);
    case 4:
        return edges[dice_below(dice, sizeof edges / sizeof *edges)];
    default:
        return (int64_t)dice_word(dice) >> dice_below(dice, 64);
    }
}
