/* Repeatable pseudo-random numbers: everything that looks random derives from a schedule's seed. */
#pragma once

#include <stdint.h>
#include <xxhash.h>

/* The number that this seed gives for this key. */
static inline uint64_t random_mix(uint64_t seed, uint64_t key)
{
    return XXH3_64bits_withSeed(&key, sizeof key, seed);
}
