/*
 * The monitor table: who owns each Java monitor.
 *
 * The scheduler consults it before a thread may execute monitorenter, so that the token's holder never
 * blocks inside the JVM. It lists only the monitors that are held, which are few. A zeroed one is empty.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct monitor_table {
    struct held_monitor *held;
    size_t count;
    size_t capacity;
};

/* Returns NULL if the monitor is free. */
const void *monitor_owner(const struct monitor_table *table, uint64_t monitor);

/* The monitor must be free, or already this owner's. */
void monitor_enter(struct monitor_table *table, uint64_t monitor, const void *owner, unsigned entries);

/* Undoes up to that many of the owner's entries, and returns how many it undid. */
unsigned monitor_exit(struct monitor_table *table, uint64_t monitor, const void *owner, unsigned entries);

/* Frees all that this owner holds. */
void monitor_abandon(struct monitor_table *table, const void *owner);
void monitor_table_free(struct monitor_table *table);
