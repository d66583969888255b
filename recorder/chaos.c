#include "recorder/chaos.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/random.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* Sites that share a counter only seem to have run more often. */
    COUNTERS = 1 << 18,
    /* A site's first visit is delayed one time in 1, 2, 4 or 8, depending on the thread. */
    FIRST_ODDS_CHOICES = 4,
    /* The chance has halved after this many visits. */
    EARLY_VISITS = 8,
    /* About the least that a sleep takes. A run's longest delay is from 2 to 64 ms. */
    SHORTEST_NANOS = 62500,
    FEWEST_DOUBLINGS = 5,
    DOUBLINGS_CHOICES = 6,
};

struct chaos {
    uint64_t seed;
    unsigned doublings;
    int64_t (*now)(void);
    int64_t started_at;
    _Atomic int64_t spent;
    _Atomic uint32_t visits[COUNTERS];
};

struct chaos *chaos_new(uint64_t seed, int64_t (*now)(void))
{
    struct chaos *chaos = memory_new(1, sizeof *chaos);

    chaos->seed = seed;
    chaos->doublings = FEWEST_DOUBLINGS + random_mix(~seed, UINT64_MAX) % DOUBLINGS_CHOICES;
    chaos->now = now;
    chaos->started_at = now();
    return chaos;
}

void chaos_free(struct chaos *chaos)
{
    free(chaos);
}

int64_t chaos_delay(struct chaos *chaos, uint32_t thread, site_id site)
{
    uint64_t visit = atomic_fetch_add_explicit(&chaos->visits[site % COUNTERS], 1, memory_order_relaxed);
    uint64_t first_odds = UINT64_C(1) << random_mix(~chaos->seed, thread) % FIRST_ODDS_CHOICES;
    uint64_t draw = random_mix(chaos->seed, visit << 32 | site);

    if (draw % (first_odds + first_odds * visit / EARLY_VISITS) != 0 ||
        chaos->spent > CHAOS_ALLOWANCE_MILLIS * NANOS_PER_MILLI + (chaos->now() - chaos->started_at) / 2)
        return 0;

    /* Each order of magnitude is as likely as any other. */
    int64_t least = (int64_t)SHORTEST_NANOS << random_mix(draw, 0) % chaos->doublings;
    int64_t nanos = least + (int64_t)(random_mix(draw, 1) % least);
    chaos->spent += nanos;
    return nanos;
}
