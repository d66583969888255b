/* Repeatable pseudo-random numbers: everything that looks random derives from a schedule's seed. */
#pragma once

#include <stdint.h>
#include <xxhash.h>

/* The number that this seed gives for this key. As XXH3's own seed, it could cancel bits of the key. */
static inline uint64_t random_mix(uint64_t seed, uint64_t key)
{
    return XXH3_64bits((const uint64_t[]){seed, key}, sizeof seed + sizeof key);
}
