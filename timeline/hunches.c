#include "timeline/hunches.h"

#include "common/memory.h"
#include "common/table.h"
#include "timeline/reader.h"
#include "timeline/writer.h"

#include <stdlib.h>

enum {
    /* Locks that collide here forget each other's past. */
    HISTORIES = 1 << 14,
    /* How many acquisitions of a lock count as close together. */
    HISTORY_LENGTH = 8,
    /* Bounds the time of the search for cycles. */
    NESTING_LIMIT = 2048,
    INTRUSION_LIMIT = 1 << 18,
};

/* The latest acquisitions of one lock, newest first. */
struct history {
    uint64_t object;
    size_t count;
    struct acquisition {
        uint32_t thread;
        uint32_t place;
    } latest[HISTORY_LENGTH];
};

struct candidate {
    struct hunch hunch;
    /* For a nesting: the labels of the two locks. */
    uint32_t outer, inner;
};

struct finder {
    struct timeline_reader *reader;
    struct history *histories;
    struct table nestings, intrusions;
};

static uint32_t place_of(const struct timeline_frame *stack)
{
    while (stack && stack->place->origin == CODE_JDK)
        stack = stack->caller;
    return stack ? hunch_place(stack->place->class_name, stack->place->method_name) : 0;
}

static void count(struct table *table, size_t limit, struct candidate seen)
{
    uint64_t key = XXH3_64bits(&seen, sizeof seen);
    struct candidate *known = table_get(table, key);

    if (!known && table->count < limit) {
        known = memcpy(memory_new(1, sizeof seen), &seen, sizeof seen);
        table_put(table, key, known);
    }
    if (known)
        known->hunch.count++;
}

static void note_nestings(struct finder *finder, const struct timeline_step *step, uint32_t place)
{
    size_t hold_count;
    const struct timeline_step *holds = timeline_holds(finder->reader, step->thread, &hold_count);

    for (const struct timeline_step *hold = holds; hold != holds + hold_count; hold++)
        if (!timeline_is_same_object(hold->object, step->object))
            count(&finder->nestings, NESTING_LIMIT,
                  (struct candidate){{.first = place_of(hold->stack), .second = place},
                                     hold->object.label->id,
                                     step->object.label->id});
}

static void note_intrusions(struct finder *finder, const struct timeline_step *step, uint32_t place)
{
    uint64_t object = timeline_object_key(step->object);
    struct history *history = &finder->histories[XXH3_64bits(&object, sizeof object) % HISTORIES];
    size_t own = 0;

    if (history->object != object)
        *history = (struct history){.object = object};
    while (own < history->count && history->latest[own].thread != step->thread)
        own++;
    /* The harmful order is too rare to count on, so a thread that came just before the window counts too. */
    for (size_t i = 0; own < history->count && i < history->count; i++)
        if (history->latest[i].thread != step->thread)
            count(&finder->intrusions, INTRUSION_LIMIT,
                  (struct candidate){
                      .hunch = {history->latest[own].place, place, history->latest[i].place, 0}});
    history->count += history->count < HISTORY_LENGTH;
    memmove(history->latest + 1, history->latest, (history->count - 1) * sizeof *history->latest);
    history->latest[0] = (struct acquisition){step->thread, place};
}

static void note_step(struct finder *finder, const struct timeline_step *step)
{
    bool acquires = step->op == OP_LOCK || (step->op == OP_WAKE && step->flags & STEP_HOLDS);
    uint32_t place = step->object.label && (acquires || step->op == OP_STUCK) ? place_of(step->stack) : 0;

    if (!place)
        return;
    /* Where a deadlocked thread took its other locks is not always known. It is on a cycle by itself. */
    if (step->op == OP_STUCK && timeline_is_in_cycle(finder->reader, step->thread))
        count(&finder->nestings, SIZE_MAX, (struct candidate){.hunch.second = place});
    if (step->op == OP_LOCK && !(step->flags & STEP_TIMED))
        note_nestings(finder, step, place);
    if (acquires)
        note_intrusions(finder, step, place);
}

/* Whether other nestings lead from the inner lock's label back to the outer's. */
static bool closes_cycle(const struct candidate *nestings, size_t total, const struct candidate *start)
{
    struct table reached = {0};

    table_put(&reached, start->inner, &reached);
    for (size_t known = 0; known < reached.count;) {
        known = reached.count;
        for (size_t i = 0; i < total; i++)
            if (table_get(&reached, nestings[i].outer))
                table_put(&reached, nestings[i].inner, &reached);
    }
    bool closes = table_get(&reached, start->outer);
    table_free(&reached, NULL);
    return closes;
}

/* The rest of the comparison keeps the order the same on every machine. */
static int compare_rarity(const void *first, const void *second)
{
    uint32_t ours = ((const struct candidate *)first)->hunch.count;
    uint32_t theirs = ((const struct candidate *)second)->hunch.count;

    return ours != theirs ? (ours > theirs) - (ours < theirs)
                          : memcmp(first, second, sizeof(struct candidate));
}

static void keep_rarest(struct hunches *hunches, struct table *table, size_t limit)
{
    struct candidate *all = memory_new(table->count, sizeof *all);
    size_t total = 0;

    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].value)
            all[total++] = *(struct candidate *)table->slots[i].value;
    qsort(all, total, sizeof *all, compare_rarity);
    for (size_t i = 0; i < total && hunches->count < limit; i++)
        if (all[i].hunch.intruder || closes_cycle(all, total, &all[i]))
            hunches->items[hunches->count++] = all[i].hunch;
    free(all);
    table_free(table, free);
}

bool timeline_find_hunches(const char *path, struct hunches *hunches, struct error *error)
{
    struct finder finder = {.reader = timeline_open(path, error)};

    if (!finder.reader)
        return false;
    finder.histories = memory_new(HISTORIES, sizeof *finder.histories);
    for (const struct timeline_step *step; (step = timeline_next(finder.reader));)
        note_step(&finder, step);
    bool is_sound = timeline_check(finder.reader, error);

    hunches->count = 0;
    keep_rarest(hunches, &finder.nestings, HUNCH_LIMIT / 2);
    keep_rarest(hunches, &finder.intrusions, HUNCH_LIMIT);
    free(finder.histories);
    timeline_close(finder.reader);
    return is_sound;
}
