#include "common/table.h"

#include "common/memory.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 16
};

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* The key's slot, or the free one where it belongs. */
static struct table_slot *find(const struct table *table, uint64_t key)
{
    size_t mask = table->capacity - 1;
    size_t index = (key * GOLDEN_RATIO >> 32) & mask;

    while (table->slots[index].value && table->slots[index].key != key)
        index = (index + 1) & mask;
    return &table->slots[index];
}

void *table_get(const struct table *table, uint64_t key)
{
    return table->count ? find(table, key)->value : NULL;
}

static void grow(struct table *table)
{
    struct table old = *table;

    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->slots = memory_new(table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].value)
            *find(table, old.slots[i].key) = old.slots[i];
    }
    free(old.slots);
}

void *table_put(struct table *table, uint64_t key, void *value)
{
    if (2 * table->count >= table->capacity)
        grow(table);

    struct table_slot *slot = find(table, key);
    void *before = slot->value;
    *slot = (struct table_slot){key, value};
    table->count += !before;
    return before;
}

void table_free(struct table *table, void (*release)(void *value))
{
    for (size_t i = 0; release && i < table->capacity; i++) {
        if (table->slots[i].value)
            release(table->slots[i].value);
    }
    free(table->slots);
    *table = (struct table){0};
}
