#include "races/diagnosis.h"

#include "common/memory.h"
#include "common/table.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Each takes a pass over the trail. */
    RACES_EXAMINED = 64,
    /* So that one busy pair of sites leaves room for others. */
    RACES_PER_SITE = 4,
    /* A loop that missed its stop signal may go round a few more times before a check notices. */
    READS_REVISITED = 12,
};

/* What events conflict on if they have no location. Locations are far larger numbers. */
enum {
    ALL_INPUT_AND_OUTPUT = 1,
    FIRST_THREAD
};

struct ranked_race {
    const struct trail_race *race;
    /* The diverging thread reads in it. */
    bool is_direct;
    uint64_t when;
};

/* What a flip has deferred so far. */
struct deferral {
    struct table threads;
    struct table read;
    struct table written;
};

static bool is_read(const struct trail_step *step)
{
    return step->site->kind == SITE_PLAIN_READ || step->site->kind == SITE_READ;
}

static uint64_t conflict_key(const struct trail_step *step)
{
    if (!step->moment.is_event || site_kind_is_plain(step->site->kind))
        return 0;
    switch (step->site->kind) {
    case SITE_THREAD_START:
        return FIRST_THREAD + step->location;
    case SITE_THREAD_BEGIN:
        return FIRST_THREAD + (uint64_t)step->thread;
    case SITE_OUTPUT:
    case SITE_UNCAUGHT:
    case SITE_INPUT:
    case SITE_IO:
        return ALL_INPUT_AND_OUTPUT;
    default:
        return step->location;
    }
}

static bool conflicts(const struct deferral *deferral, const struct trail_step *step)
{
    uint64_t key = conflict_key(step);

    return key && (table_get(&deferral->written, key) ||
                   (site_kind_writes(step->site->kind) && table_get(&deferral->read, key)));
}

static void defer(struct deferral *deferral, const struct trail_step *step)
{
    uint64_t key = conflict_key(step);

    if (key)
        table_put(site_kind_writes(step->site->kind) ? &deferral->written : &deferral->read, key, deferral);
}

/* Returns false if the deferred access cannot have waited for this step. */
static bool pass_step(struct deferral *deferral, const struct trail_step *step, struct flip *flip)
{
    if (!table_get(&deferral->threads, step->thread)) {
        if (!conflicts(deferral, step))
            return true;
        if (flip->follower_count == FLIP_FOLLOWERS)
            return false;
        flip->followers[flip->follower_count++] = step->moment;
        table_put(&deferral->threads, step->thread, deferral);
    }
    defer(deferral, step);
    /* Any thread may go on to use the class, and no step shows it. */
    return step->site->kind != SITE_CLASS_INIT_END;
}

static bool ends_long_wait(const struct trail_step *deferred, const struct trail_step *step)
{
    return step->thread == deferred->thread && step->recorded_turn != deferred->recorded_turn;
}

/* Returns false if the later access depends on the earlier in some other way too. */
static bool plan_flip(const struct trail *trail, uint64_t earlier, uint64_t later, struct flip *flip)
{
    const struct trail_step *deferred = trail_step(trail, earlier);
    const struct trail_step *awaited = trail_step(trail, later);
    const struct trail_step *step;
    struct deferral deferral = {0};
    bool is_possible = true;

    table_put(&deferral.threads, deferred->thread, &deferral);
    for (uint64_t number = earlier; is_possible && number <= later; number++)
        is_possible = pass_step(&deferral, trail_step(trail, number), flip);
    is_possible = is_possible && !table_get(&deferral.threads, awaited->thread);

    flip->deferred = deferred->moment;
    flip->awaited = awaited->moment;
    flip->last_turn = awaited->moment.turn;
    for (uint64_t number = later + 1; is_possible && flip->is_long && (step = trail_step(trail, number)) &&
                                      !ends_long_wait(deferred, step);
         number++) {
        flip->last_turn = step->moment.turn;
        /* A thread that reads another value will not take the steps that it took here. */
        if (step->thread != awaited->thread || !is_read(awaited))
            is_possible = pass_step(&deferral, step, flip);
    }
    flat_site_set(&flip->deferred_site, deferred->site);
    flat_site_set(&flip->awaited_site, awaited->site);
    table_free(&deferral.threads, NULL);
    table_free(&deferral.read, NULL);
    table_free(&deferral.written, NULL);
    return is_possible;
}

static bool add_flip(struct diagnosis *diagnosis, const struct trail *trail, uint64_t earlier, uint64_t later,
                     bool is_long)
{
    if (diagnosis->flip_count == MENDING_FLIPS)
        return false;

    struct flip *flip = &diagnosis->flips[diagnosis->flip_count];
    *flip = (struct flip){.is_long = is_long};
    bool is_possible = plan_flip(trail, earlier, later, flip);
    diagnosis->flip_count += is_possible;
    return is_possible;
}

/* The detector names only a thread's last read, but the write may have come before an earlier one. */
static void add_earlier_reads(struct diagnosis *diagnosis, const struct trail *trail,
                              const struct trail_race *race)
{
    const struct trail_step *last = trail_step(trail, race->earlier);
    const struct trail_step *step;
    unsigned added = 0;

    for (uint64_t number = race->earlier - 1; added < READS_REVISITED && (step = trail_step(trail, number)) &&
                                              step->moment.turn == last->moment.turn;
         number--) {
        if (step->location != last->location || !is_read(step))
            continue;
        if (!add_flip(diagnosis, trail, number, race->later, false))
            return;
        added++;
    }
}

static void add_flips(struct diagnosis *diagnosis, const struct trail *trail,
                      const struct ranked_race *ranked)
{
    const struct trail_race *race = ranked->race;

    if (!add_flip(diagnosis, trail, race->earlier, race->later, false))
        return;
    if (!is_read(trail_step(trail, race->earlier)))
        add_flip(diagnosis, trail, race->earlier, race->later, true);
    else if (ranked->is_direct)
        add_earlier_reads(diagnosis, trail, race);
}

static void add_field(struct diagnosis *diagnosis, const struct site *site)
{
    for (size_t i = 0; i < diagnosis->field_count; i++)
        if (strcmp(diagnosis->fields[i].owner, site->owner) == 0 &&
            strcmp(diagnosis->fields[i].member, site->member) == 0)
            return;
    if (diagnosis->field_count < MENDING_FIELDS)
        flat_site_set(&diagnosis->fields[diagnosis->field_count++], site);
}

static struct ranked_race rank(const struct trail *trail, const struct trail_race *race,
                               uint32_t diverged_thread)
{
    const uint64_t numbers[] = {race->earlier, race->later};

    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const struct trail_step *step = trail_step(trail, numbers[i]);
        if (step && step->thread == diverged_thread && is_read(step))
            return (struct ranked_race){race, true, numbers[i]};
    }
    return (struct ranked_race){race, false, race->later};
}

static int compare_races(const void *one, const void *other)
{
    const struct ranked_race *a = one;
    const struct ranked_race *b = other;

    if (a->is_direct != b->is_direct)
        return b->is_direct - a->is_direct;
    return (a->when < b->when) - (a->when > b->when);
}

static size_t count_at_site(const struct site *const *sites, size_t count, const struct site *site)
{
    size_t found = 0;

    for (size_t i = 0; i < count; i++)
        found += sites[i] == site;
    return found;
}

void diagnosis_make(const struct trail *trail, uint32_t diverged_thread, struct diagnosis *diagnosis)
{
    const struct site *examined[RACES_EXAMINED];
    size_t examined_count = 0;
    size_t count = 0;

    while (trail_race(trail, count))
        count++;
    struct ranked_race *ranked = memory_new(count + 1, sizeof *ranked);
    for (size_t age = 0; age < count; age++)
        ranked[age] = rank(trail, trail_race(trail, age), diverged_thread);
    qsort(ranked, count, sizeof *ranked, compare_races);

    diagnosis->flip_count = diagnosis->field_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct trail_race *race = ranked[i].race;

        add_field(diagnosis, race->site);
        if (examined_count == RACES_EXAMINED || !trail_step(trail, race->earlier) ||
            count_at_site(examined, examined_count, race->site) == RACES_PER_SITE)
            continue;
        examined[examined_count++] = race->site;
        add_flips(diagnosis, trail, &ranked[i]);
    }
    free(ranked);
}
