#include "replayer/monitors.h"

#include "common/memory.h"

#include <stdlib.h>

struct held_monitor {
    uint64_t monitor;
    const void *owner;
    unsigned entries;
};

/* From the end, since the monitor entered last is the one most often asked for. */
static struct held_monitor *find(const struct monitor_table *table, uint64_t monitor)
{
    for (size_t i = table->count; i-- > 0;) {
        if (table->held[i].monitor == monitor)
            return &table->held[i];
    }
    return NULL;
}

const void *monitor_owner(const struct monitor_table *table, uint64_t monitor)
{
    const struct held_monitor *held = find(table, monitor);

    return held ? held->owner : NULL;
}

void monitor_enter(struct monitor_table *table, uint64_t monitor, const void *owner, unsigned entries)
{
    struct held_monitor *held = find(table, monitor);

    if (held) {
        held->entries += entries;
    } else if (entries) {
        table->held = memory_grow(table->held, &table->capacity, table->count + 1, sizeof *table->held);
        table->held[table->count++] = (struct held_monitor){monitor, owner, entries};
    }
}

unsigned monitor_exit(struct monitor_table *table, uint64_t monitor, const void *owner, unsigned entries)
{
    struct held_monitor *held = find(table, monitor);

    if (!held || held->owner != owner)
        return 0;
    if (entries < held->entries) {
        held->entries -= entries;
        return entries;
    }
    entries = held->entries;
    *held = table->held[--table->count];
    return entries;
}

void monitor_abandon(struct monitor_table *table, const void *owner)
{
    for (size_t i = table->count; i-- > 0;) {
        if (table->held[i].owner == owner)
            table->held[i] = table->held[--table->count];
    }
}

void monitor_table_free(struct monitor_table *table)
{
    free(table->held);
    *table = (struct monitor_table){0};
}
