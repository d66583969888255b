/*
 * A hash table from 64-bit keys to 32-bit numbers, for what is looked up before every event and forgotten
 * after every schedule: emptying it takes constant time and keeps its memory. A zeroed one is empty.
 */
#pragma once

#include "explorer/dice.h"

#include <stddef.h>

struct tally {
    struct tally_slot {
        uint64_t key;
        uint32_t value;
        /* The slot is in use only if this equals the table's. */
        uint32_t epoch;
    } * slots;
    size_t capacity;
    size_t count;
    uint32_t epoch;
};

void tally_clear(struct tally *tally);
void tally_free(struct tally *tally);

/* For the inlined functions below. */
void tally_grow(struct tally *tally);

/* The key's slot, or the free one where it belongs. */
static inline struct tally_slot *tally_slot(const struct tally *tally, uint64_t key)
{
    size_t mask = tally->capacity - 1;
    size_t index = ((key ^ key >> 32) * DICE_STRIDE >> 32) & mask;

    while (tally->slots[index].epoch == tally->epoch && tally->slots[index].key != key)
        index = (index + 1) & mask;
    return &tally->slots[index];
}

/* 0 for a key that is absent. */
static inline uint32_t tally_get(const struct tally *tally, uint64_t key)
{
    if (!tally->count)
        return 0;

    const struct tally_slot *slot = tally_slot(tally, key);
    return slot->epoch == tally->epoch ? slot->value : 0;
}

/* Adds the key with the value 0 if it is absent. The pointer is good until the next call. */
static inline uint32_t *tally_at(struct tally *tally, uint64_t key)
{
    if (2 * tally->count >= tally->capacity)
        tally_grow(tally);

    struct tally_slot *slot = tally_slot(tally, key);
    if (slot->epoch != tally->epoch) {
        *slot = (struct tally_slot){.key = key, .epoch = tally->epoch};
        tally->count++;
    }
    return &slot->value;
}
