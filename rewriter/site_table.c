#include "rewriter/site_table.h"

#include "common/memory.h"
#include "rewriter/arena.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Sites live in chunks, so that the table can grow without moving them. */
enum {
    CHUNK_SITES = 1 << 11,
    CHUNK_COUNT = SITE_TABLE_LIMIT / CHUNK_SITES
};

struct site_table {
    /* Held while adding. */
    pthread_mutex_t lock;
    struct arena arena;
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

void site_table_free(struct site_table *table)
{
    if (!table)
        return;
    pthread_mutex_destroy(&table->lock);
    arena_free(&table->arena);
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
    pthread_mutex_lock(&table->lock);
    const char *copy = arena_text(&table->arena, text, strlen(text));
    pthread_mutex_unlock(&table->lock);
    return copy;
}

site_id site_table_add(struct site_table *table, const struct site *site)
{
    pthread_mutex_lock(&table->lock);
    site_id id = site_table_size(table);
    if (id < SITE_TABLE_LIMIT) {
        if (id % CHUNK_SITES == 0)
            table->chunks[id / CHUNK_SITES] = arena_take(&table->arena, CHUNK_SITES * sizeof *site);
        table->chunks[id / CHUNK_SITES][id % CHUNK_SITES] = *site;
        atomic_store_explicit(&table->size, id + 1, memory_order_release);
    }
    pthread_mutex_unlock(&table->lock);
    return id < SITE_TABLE_LIMIT ? id : 0;
}
