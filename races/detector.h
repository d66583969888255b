/*
 * The race detector: finds plain accesses that happens-before leaves unordered, in a serial run.
 *
 * It keeps a vector clock for each thread and for each thing that threads synchronise on, and the
 * latest accesses to each plain location. Its memory is fixed: when tables are full, entries merge or
 * are forgotten. That can hide a race, but never invents one.
 */
#pragma once

#include "common/site.h"

#include <stdbool.h>
#include <stdint.h>

struct race_detector;

struct race_access {
    uint32_t thread;
    site_id site;
    /* The caller's own note of when it happened. */
    uint64_t when;
};

/* An access is checked only against those in its own table, and can displace only those. */
enum race_table {
    RACE_FIELDS,
    /* One pass over a large array would displace every field. */
    RACE_ELEMENTS,
    /* For a caller that knows what orders class initialisers, but not all that comes after one. */
    RACE_INITIALISERS,
    RACE_TABLE_COUNT
};

/* It remembers up to 2^location_bits plain locations in each table. */
struct race_detector *race_detector_new(unsigned location_bits);
void race_detector_free(struct race_detector *detector);

/* Forgets everything, quickly. */
void race_detector_reset(struct race_detector *detector);

/* What a thread did before it released `object` happens before whatever follows a later acquire. */
void race_release(struct race_detector *detector, uint32_t thread, uint64_t object);
void race_acquire(struct race_detector *detector, uint32_t thread, uint64_t object);

/* Notes a plain access. If it races with an earlier one, returns true and gives that one. */
bool race_check(struct race_detector *detector, enum race_table table, uint64_t location, bool writes,
                struct race_access access, struct race_access *earlier);
