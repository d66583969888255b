/*
 * Names an event in a way that holds from one schedule to the next: by its thread, its site, and how many
 * steps the thread has taken at that site before. A tally holds the counts for one schedule.
 */
#pragma once

#include "explorer/plan.h"
#include "explorer/tally.h"
#include "replayer/chooser.h"

static inline uint64_t visits_key(uint64_t thread_key, uint32_t site)
{
    return thread_key * DICE_STRIDE + site;
}

static inline uint32_t visits_get(const struct tally *visits, uint64_t thread_key, uint32_t site)
{
    return tally_get(visits, visits_key(thread_key, site));
}

/* The place of a step that has not been taken yet. */
static inline struct place visits_place(const struct tally *visits, const struct step *step)
{
    return (struct place){step->site, visits_get(visits, step->thread_key, step->site)};
}

/*
 * Counts a step as taken, and returns its place. Counting starts over where the main thread starts its first
 * child, since a fresh JVM takes more steps to get there than one whose caches are full.
 */
static inline struct place visits_add(struct tally *visits, const struct step *step)
{
    if (step->kind == SITE_THREAD_START && step->thread == 0 &&
        visits_get(visits, step->thread_key, step->site) == 0)
        tally_clear(visits);
    return (struct place){step->site, (*tally_at(visits, visits_key(step->thread_key, step->site)))++};
}

/* The event's name as one number. */
static inline uint64_t visits_event(uint64_t thread_key, struct place place)
{
    return dice_hash(visits_key(thread_key, place.site), place.visits);
}
