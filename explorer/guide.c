#include "explorer/guide.h"

#include "common/memory.h"
#include "explorer/fairness.h"
#include "explorer/plan.h"

#include <stdlib.h>

struct guided_turn {
    uint64_t thread_key;
    uint64_t events;
};

struct guide {
    struct chooser chooser;
    struct guided_turn *turns;
    size_t count;
    size_t capacity;
    /* A recording has no optional events, so the steps that stand for them do not count. */
    bool counts_optional;

    size_t turn;
    uint64_t taken;
    struct fairness fairness;
};

static size_t offered_to(const struct choice *choice, uint64_t key)
{
    for (size_t i = 0; i < choice->count; i++) {
        if (choice->steps[i].thread_key == key && choice->steps[i].readiness != STEP_BLOCKED)
            return i;
    }
    return CHOICE_NONE;
}

static size_t choose(struct chooser *chooser, const struct choice *choice)
{
    struct guide *guide = (struct guide *)chooser;
    size_t index = CHOICE_NONE;

    for (; guide->turn < guide->count; guide->turn++, guide->taken = 0) {
        const struct guided_turn *turn = &guide->turns[guide->turn];
        if (guide->taken < turn->events && (index = offered_to(choice, turn->thread_key)) != CHOICE_NONE)
            break;
    }
    if (index == CHOICE_NONE)
        index = fairness_choose(&guide->fairness, choice);
    else
        guide->taken += guide->counts_optional || !site_kind_is_optional(choice->steps[index].kind);
    fairness_note(&guide->fairness, choice, index);
    return index;
}

/* A schedule does not say whom a notify woke, but that thread is the first of them to run again. */
static size_t pick_waiter(struct chooser *chooser, const uint64_t *thread_keys, size_t count)
{
    const struct guide *guide = (struct guide *)chooser;

    for (size_t turn = guide->turn; turn < guide->count; turn++) {
        for (size_t i = 0; i < count; i++) {
            if (thread_keys[i] == guide->turns[turn].thread_key)
                return i;
        }
    }
    return 0;
}

/* A thread's children have rising indexes, all above its own. */
static uint64_t *thread_keys_of(const struct manifest *manifest)
{
    uint64_t *keys = memory_new(manifest->thread_count, sizeof *keys);
    uint32_t *children = memory_new(manifest->thread_count, sizeof *children);

    for (uint32_t i = 0; i < manifest->thread_count; i++) {
        uint32_t parent = manifest->threads[i].parent;
        keys[i] = parent < i ? thread_key(keys[parent], children[parent]++) : thread_key(0, i);
    }
    free(children);
    return keys;
}

static bool read_turns(struct guide *guide, struct schedule_reader *reader, struct error *error)
{
    const struct manifest *manifest = schedule_manifest(reader);
    uint64_t *keys = thread_keys_of(manifest);
    uint64_t *done = memory_new(manifest->thread_count, sizeof *done);
    struct record record = {0};
    bool whole = true;

    while (guide->count < PLAN_MAX_ITEMS && (record.type != RECORD_SWITCH || record.next != THREAD_NONE) &&
           (whole = schedule_next(reader, &record, error))) {
        if (record.type != RECORD_SWITCH)
            continue;
        guide->turns = memory_grow(guide->turns, &guide->capacity, guide->count + 1, sizeof *guide->turns);
        guide->turns[guide->count++] =
            (struct guided_turn){keys[record.thread], record.events - done[record.thread]};
        done[record.thread] = record.events;
    }
    free(done);
    free(keys);
    return whole;
}

struct guide *guide_new(struct schedule_reader *reader, struct error *error)
{
    struct guide *guide = memory_new(1, sizeof *guide);

    guide->chooser = (struct chooser){choose, pick_waiter};
    guide->counts_optional = schedule_manifest(reader)->explored;
    if (!read_turns(guide, reader, error)) {
        guide_free(guide);
        return NULL;
    }
    /* The main thread's beginning is an event that nobody chooses. */
    if (guide->count && guide->turns[0].events)
        guide->turns[0].events--;
    return guide;
}

void guide_free(struct guide *guide)
{
    fairness_free(&guide->fairness);
    free(guide->turns);
    free(guide);
}

struct chooser *guide_begin(struct guide *guide)
{
    guide->turn = 0;
    guide->taken = 0;
    fairness_begin(&guide->fairness);
    return &guide->chooser;
}
