#include "rewriter/site_table.h"

#include "common/memory.h"
#include "common/table.h"
#include "rewriter/arena.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Sites live in chunks, so that the table can grow without moving them. */
enum {
    CHUNK_SITES = 1 << 11,
    CHUNK_COUNT = SITE_TABLE_LIMIT / CHUNK_SITES
};

struct site_table {
    /* Held while adding. */
    pthread_mutex_t lock;
    struct arena arena;
    /* If so, these have the kept texts and the sites' numbers, by the hashes of their contents. */
    bool is_unique;
    struct table texts;
    struct table numbers;
    /* Stored with release order once the site is complete. */
    _Atomic site_id size;
    struct site *chunks[CHUNK_COUNT];
};

struct site_table *site_table_new(void)
{
    struct site_table *table = memory_new(1, sizeof *table);

    pthread_mutex_init(&table->lock, NULL);
    for (unsigned id = 0; id < SITE_FIRST_REWRITTEN; id++) {
        struct site site = site_builtin(id < SITE_KIND_COUNT ? (enum site_kind)id : SITE_NONE);
        site_table_add(table, &site);
    }
    return table;
}

struct site_table *site_table_new_unique(void)
{
    struct site_table *table = site_table_new();

    table->is_unique = true;
    return table;
}

void site_table_free(struct site_table *table)
{
    if (!table)
        return;
    pthread_mutex_destroy(&table->lock);
    arena_free(&table->arena);
    table_free(&table->texts, NULL);
    table_free(&table->numbers, free);
    free(table);
}

site_id site_table_size(const struct site_table *table)
{
    return atomic_load_explicit(&table->size, memory_order_acquire);
}

/* A number that was never given out stands for "no site". */
const struct site *site_table_get(const struct site_table *table, site_id id)
{
    if (id >= site_table_size(table))
        id = SITE_NONE;
    return &table->chunks[id / CHUNK_SITES][id % CHUNK_SITES];
}

const char *site_table_keep_text(struct site_table *table, const char *text)
{
    uint64_t key = table->is_unique ? XXH3_64bits(text, strlen(text)) : 0;

    pthread_mutex_lock(&table->lock);
    char *copy = table_get(&table->texts, key) ?: arena_text(&table->arena, text, strlen(text));
    if (table->is_unique)
        table_put(&table->texts, key, copy);
    pthread_mutex_unlock(&table->lock);
    return copy;
}

/* The number of an equal site, or else `next`. Kept texts are equal only if their addresses are. */
static site_id unique_number(struct site_table *table, const struct site *site, site_id next)
{
    const uintptr_t parts[] = {site->hash,
                               site->line,
                               (uintptr_t)site->class_name,
                               (uintptr_t)site->source_file,
                               (uintptr_t)site->owner,
                               (uintptr_t)site->descriptor};
    uint64_t key = XXH3_64bits(parts, sizeof parts);
    site_id *known = table_get(&table->numbers, key);

    if (!known) {
        known = memory_new(1, sizeof *known);
        *known = next;
        table_put(&table->numbers, key, known);
    }
    return *known;
}

site_id site_table_add(struct site_table *table, const struct site *site)
{
    pthread_mutex_lock(&table->lock);
    site_id next = site_table_size(table);
    site_id id = table->is_unique ? unique_number(table, site, next) : next;
    if (id == next && id < SITE_TABLE_LIMIT) {
        if (id % CHUNK_SITES == 0)
            table->chunks[id / CHUNK_SITES] = arena_take(&table->arena, CHUNK_SITES * sizeof *site);
        table->chunks[id / CHUNK_SITES][id % CHUNK_SITES] = *site;
        atomic_store_explicit(&table->size, id + 1, memory_order_release);
    }
    pthread_mutex_unlock(&table->lock);
    return id < SITE_TABLE_LIMIT ? id : 0;
}
