/*
 * The lock profile: how often each lock was taken, found held and handed over, and where. Its memory grows
 * with the program's code and not with the run, since the objects of one kind share a row beyond the first
 * few.
 */
#pragma once

#include "common/table.h"
#include "locks/order.h"
#include "report/json.h"
#include "report/terminal.h"

struct lock_counts {
    uint64_t acquisitions;
    /* A thread found it held, whether or not it got it in the end. */
    uint64_t contended;
    /* Acquisitions that followed another thread's. */
    uint64_t handovers;
    /* These two mean something only where a timeline has real times. */
    uint64_t blocked_nanos;
    uint64_t held_nanos;
};

struct lock_site {
    /* First, as in a row, so that one function compares both. */
    struct lock_counts counts;
    /* The user's line, and what it called to take the lock. Either may be NULL. */
    const struct timeline_place *place;
    const struct timeline_place *called;
    struct lock_site *next;
};

struct lock_row {
    struct lock_counts counts;
    /* With `is_many`, it stands for all further objects of its label. */
    struct timeline_object lock;
    bool is_many;
    /* The program's code was on the stack of some acquisition. */
    bool is_programs;
    /* Its contention counts steps with STEP_CLOSE_BEHIND too. */
    bool is_estimated;
    uint32_t last_owner;
    struct lock_site *first_site;
    /* Once the profile has been read, the busiest first. */
    struct lock_site **sites;
    size_t site_count;
};

/* A lock that only the JDK's own code took comes after the others, unless it held a thread up. */
static inline bool lock_row_matters(const struct lock_row *row)
{
    return row->is_programs || row->counts.contended;
}

struct lock_profile {
    struct timeline_reader *reader;
    /* The busiest first. */
    struct lock_row **rows;
    size_t row_count;
    struct lock_order *order;
    struct lock_cycles cycles;

    size_t row_capacity;
    struct table rows_by_lock;
    struct table labels;
    struct table sites;
    /* Each thread's latest OP_BLOCK, or OP_NONE once that has ended. */
    struct table blocks;
};

/* The caller frees the profile in every case. */
bool lock_profile_read(struct lock_profile *profile, const char *timeline, struct error *error);
void lock_profile_free(struct lock_profile *profile);

/* Prints the busiest locks and the cycles. The JSON gets all, as "locks" and "lock_order_cycles". */
void lock_profile_print(const struct terminal *terminal, const struct lock_profile *profile);
void lock_profile_add_json(struct json *json, const struct lock_profile *profile);
