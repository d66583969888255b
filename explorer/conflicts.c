#include "explorer/conflicts.h"

#include "common/memory.h"
#include "explorer/tally.h"

#include <stdlib.h>

/* A schedule that touches more locations is taken in instalments, which holds memory to about 10 MB. */
enum {
    MAX_LOCATIONS = 1 << 16
};

#define NO_THREAD UINT32_MAX

struct access {
    uint32_t thread;
    uint64_t time;
    struct sighting sighting;
};

struct location {
    struct access last_read;
    struct access last_write;
    uint32_t conflict_count;
    /* One side of one of those conflicts, all equally likely. */
    struct sighting sample;
};

/* Stands for one site's events on locations that are about equally busy. */
struct stratum {
    struct sighting sample;
    /* The last instalment that offered samples, and how many. */
    uint64_t instalment;
    uint32_t offers;
};

/*
 * The indexes count from 1. They are exact tables, not caches: locations differ from run to run, and so
 * would a cache's collisions, and then the same seed would not give the same search.
 */
struct conflicts {
    struct tally contested_sites;
    struct tally location_index;
    struct location *locations;
    size_t location_capacity;
    struct tally stratum_index;
    struct stratum *strata;
    size_t stratum_capacity;
    uint64_t instalment;
};

enum interest {
    INTEREST_IF_CONTESTED,
    /* Other threads can only be waiting for the step, so a switch after it does as well as one before. */
    INTEREST_NEVER,
    /* The step can meet another without the two showing one location. */
    INTEREST_ALWAYS,
};

static const enum interest interests[SITE_KIND_COUNT] = {
    [SITE_MONITOR_EXIT] = INTEREST_NEVER,  [SITE_WAIT] = INTEREST_NEVER,
    [SITE_NOTIFY] = INTEREST_NEVER,        [SITE_NOTIFY_ALL] = INTEREST_NEVER,
    [SITE_THREAD_START] = INTEREST_NEVER,  [SITE_THREAD_BEGIN] = INTEREST_NEVER,
    [SITE_THREAD_END] = INTEREST_NEVER,    [SITE_CLASS_INIT_END] = INTEREST_NEVER,

    [SITE_CLASS_USE] = INTEREST_ALWAYS,    [SITE_CLASS_INIT_BEGIN] = INTEREST_ALWAYS,
    [SITE_THREAD_ALIVE] = INTEREST_ALWAYS, [SITE_THREAD_STATE] = INTEREST_ALWAYS,
    [SITE_THREAD_COUNT] = INTEREST_ALWAYS, [SITE_INTERRUPT] = INTEREST_ALWAYS,
    [SITE_INPUT] = INTEREST_ALWAYS,        [SITE_IO] = INTEREST_ALWAYS,
};

struct conflicts *conflicts_new(void)
{
    return memory_new(1, sizeof(struct conflicts));
}

void conflicts_free(struct conflicts *conflicts)
{
    tally_free(&conflicts->contested_sites);
    tally_free(&conflicts->location_index);
    tally_free(&conflicts->stratum_index);
    free(conflicts->locations);
    free(conflicts->strata);
    free(conflicts);
}

bool conflicts_contested(const struct conflicts *conflicts, const struct step *step)
{
    if (interests[step->kind] != INTEREST_IF_CONTESTED)
        return interests[step->kind] == INTEREST_ALWAYS;
    return step->location && tally_get(&conflicts->contested_sites, step->site);
}

static struct location *find_location(struct conflicts *conflicts, uint64_t key)
{
    uint32_t *number = tally_at(&conflicts->location_index, key);

    if (!*number) {
        *number = conflicts->location_index.count;
        conflicts->locations = memory_grow(conflicts->locations, &conflicts->location_capacity, *number,
                                           sizeof *conflicts->locations);
        conflicts->locations[*number - 1] =
            (struct location){.last_read.thread = NO_THREAD, .last_write.thread = NO_THREAD};
    }
    return &conflicts->locations[*number - 1];
}

static bool could_follow(const struct access *earlier, const struct step *step, const struct origin *origin)
{
    return earlier->thread != NO_THREAD && earlier->thread != step->thread &&
           (earlier->thread != origin->parent || earlier->time >= origin->time);
}

static void add_conflict(struct conflicts *conflicts, struct dice *dice, struct location *location,
                         const struct sighting *earlier, const struct sighting *later)
{
    *tally_at(&conflicts->contested_sites, earlier->place.site) = true;
    if (dice_one_in(dice, ++location->conflict_count))
        location->sample = dice_one_in(dice, 2) ? *earlier : *later;
}

void conflicts_note(struct conflicts *conflicts, struct dice *dice, const struct step *step,
                    const struct sighting *sighting, const struct origin *origin, uint64_t time)
{
    if (!step->location || interests[step->kind] == INTEREST_NEVER)
        return;
    if (conflicts->location_index.count == MAX_LOCATIONS)
        conflicts_end_schedule(conflicts, dice);

    struct location *location = find_location(conflicts, step->location);
    if (could_follow(&location->last_write, step, origin))
        add_conflict(conflicts, dice, location, &location->last_write.sighting, sighting);
    if (step->writes && could_follow(&location->last_read, step, origin))
        add_conflict(conflicts, dice, location, &location->last_read.sighting, sighting);
    if (location->conflict_count)
        *tally_at(&conflicts->contested_sites, step->site) = true;
    *(step->writes ? &location->last_write : &location->last_read) =
        (struct access){step->thread, time, *sighting};
}

/* A fresh sample always displaces an old one, whose count of visits may no longer be typical. */
static void offer_sample(struct conflicts *conflicts, struct dice *dice, const struct location *location)
{
    uint32_t magnitude = __builtin_clz(location->conflict_count) / 2;
    uint32_t *number = tally_at(&conflicts->stratum_index, dice_hash(location->sample.place.site, magnitude));

    if (!*number) {
        *number = conflicts->stratum_index.count;
        conflicts->strata =
            memory_grow(conflicts->strata, &conflicts->stratum_capacity, *number, sizeof *conflicts->strata);
    }

    struct stratum *stratum = &conflicts->strata[*number - 1];
    if (stratum->instalment != conflicts->instalment)
        *stratum = (struct stratum){.instalment = conflicts->instalment};
    if (dice_one_in(dice, ++stratum->offers))
        stratum->sample = location->sample;
}

void conflicts_end_schedule(struct conflicts *conflicts, struct dice *dice)
{
    conflicts->instalment++;
    for (size_t i = 0; i < conflicts->location_index.count; i++) {
        if (conflicts->locations[i].conflict_count)
            offer_sample(conflicts, dice, &conflicts->locations[i]);
    }
    tally_clear(&conflicts->location_index);
}

bool conflicts_sample(const struct conflicts *conflicts, struct dice *dice, struct sighting *sighting)
{
    if (!conflicts->stratum_index.count)
        return false;
    *sighting = conflicts->strata[dice_below(dice, conflicts->stratum_index.count)].sample;
    return true;
}
