/* A hash table from 64-bit keys to pointers that are not NULL. A zeroed one is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct table {
    struct table_slot {
        uint64_t key;
        void *value;
    } * slots;
    size_t capacity;
    size_t count;
};

void *table_get(const struct table *table, uint64_t key);

/* Returns the value that the key had before, or NULL. */
void *table_put(struct table *table, uint64_t key, void *value);

/* Empties the table, passing each value to `release` unless that is NULL. */
void table_free(struct table *table, void (*release)(void *value));
