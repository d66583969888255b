#include "locks/profile.h"

#include "common/memory.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    ROWS_FOR_A_LABEL = 8
};

static struct lock_row *add_row(struct lock_profile *profile, struct timeline_object lock, uint64_t key)
{
    struct lock_row *row = memory_new(1, sizeof *row);

    *row = (struct lock_row){
        .lock = lock, .is_many = key != timeline_object_key(lock), .last_owner = THREAD_NONE};
    table_put(&profile->rows_by_lock, key, row);
    profile->rows =
        memory_grow(profile->rows, &profile->row_capacity, profile->row_count + 1, sizeof(void *));
    return profile->rows[profile->row_count++] = row;
}

static struct lock_row *row_of(struct lock_profile *profile, struct timeline_object lock)
{
    uint64_t key = timeline_object_key(lock);
    struct lock_row *row = table_get(&profile->rows_by_lock, key);

    if (row)
        return row;
    unsigned *rows = table_get(&profile->labels, lock.label->id);
    if (!rows)
        table_put(&profile->labels, lock.label->id, rows = memory_new(1, sizeof *rows));
    if (*rows == ROWS_FOR_A_LABEL)
        key = timeline_object_key((struct timeline_object){lock.label, 0});
    else
        ++*rows;
    row = table_get(&profile->rows_by_lock, key);
    return row ? row : add_row(profile, lock, key);
}

static struct lock_site *site_of(struct lock_profile *profile, struct lock_row *row,
                                 const struct timeline_frame *stack)
{
    const struct timeline_frame *user = timeline_user_frame(stack);
    const struct timeline_frame *called = timeline_called_frame(stack);
    const void *parts[] = {row, user ? user->place : NULL};
    uint64_t key = XXH3_64bits(parts, sizeof parts);
    struct lock_site *site = table_get(&profile->sites, key);

    if (!site) {
        site = memory_new(1, sizeof *site);
        *site = (struct lock_site){
            .place = parts[1], .called = called ? called->place : NULL, .next = row->first_site};
        table_put(&profile->sites, key, row->first_site = site);
        row->site_count++;
        row->is_programs |= user && user->place->origin != CODE_JDK;
    }
    return site;
}

static void add_counts(struct lock_counts *total, struct lock_counts more)
{
    total->acquisitions += more.acquisitions;
    total->contended += more.contended;
    total->handovers += more.handovers;
    total->blocked_nanos += more.blocked_nanos;
    total->held_nanos += more.held_nanos;
}

static void count_step(struct lock_profile *profile, const struct timeline_step *step)
{
    bool acquires = timeline_acquires(step);
    bool releases = step->op == OP_UNLOCK || step->op == OP_WAIT;

    if (!step->object.label || !(acquires || step->op == OP_BLOCK || (releases && step->since.index)))
        return;
    struct lock_row *row = row_of(profile, step->object);
    uint64_t nanos =
        step->since.index && step->nanos > step->since.nanos ? step->nanos - step->since.nanos : 0;
    struct lock_counts counts = {.acquisitions = acquires, .contended = step->op == OP_BLOCK};

    if (releases) {
        row->counts.held_nanos += nanos;
        return;
    }
    if (acquires) {
        counts.handovers = row->is_many ? step->after.index != 0
                                        : row->last_owner != THREAD_NONE && row->last_owner != step->thread;
        counts.blocked_nanos = step->op == OP_LOCK ? nanos : 0;
        row->last_owner = step->thread;
        counts.contended = counts.handovers && step->flags & STEP_CLOSE_BEHIND && !step->since.index;
        row->is_estimated |= counts.contended;
    }
    add_counts(&row->counts, counts);
    add_counts(&site_of(profile, row, step->stack)->counts, counts);
}

static int compare_numbers(uint64_t one, uint64_t other)
{
    return (one < other) - (one > other);
}

static int compare_counts(const void *one_item, const void *other_item)
{
    const struct lock_counts *one = *(struct lock_counts *const *)one_item;
    const struct lock_counts *other = *(struct lock_counts *const *)other_item;

    return compare_numbers(one->contended, other->contended) ?: compare_numbers(one->handovers, other->handovers) ?: compare_numbers(one->acquisitions, other->acquisitions);
}

static int compare_rows(const void *one_item, const void *other_item)
{
    const struct lock_row *one = *(struct lock_row *const *)one_item;
    const struct lock_row *other = *(struct lock_row *const *)other_item;

    return compare_numbers(lock_row_matters(one), lock_row_matters(other)) ?: compare_counts(one_item, other_item) ?: compare_numbers(timeline_object_key(other->lock), timeline_object_key(one->lock));
}

static void sort(struct lock_profile *profile)
{
    for (size_t i = 0; i < profile->row_count; i++) {
        struct lock_row *row = profile->rows[i];
        size_t count = row->site_count;

        row->sites = memory_new(count, sizeof(void *));
        for (struct lock_site *site = row->first_site; site; site = site->next)
            row->sites[--count] = site;
        qsort(row->sites, row->site_count, sizeof(void *), compare_counts);
    }
    if (profile->rows)
        qsort(profile->rows, profile->row_count, sizeof(void *), compare_rows);
}

bool lock_profile_read(struct lock_profile *profile, const char *timeline, struct error *error)
{
    const struct timeline_step *step;

    *profile = (struct lock_profile){.reader = timeline_open(timeline, error), .order = lock_order_new()};
    if (!profile->reader)
        return false;
    while ((step = timeline_next(profile->reader))) {
        count_step(profile, step);
        lock_order_add(profile->order, profile->reader, step);
    }
    sort(profile);
    profile->cycles = lock_order_find_cycles(profile->order);
    return timeline_check(profile->reader, error);
}

void lock_profile_free(struct lock_profile *profile)
{
    for (size_t i = 0; i < profile->row_count; i++)
        free(profile->rows[i]->sites);
    free(profile->rows);
    table_free(&profile->rows_by_lock, free);
    table_free(&profile->labels, free);
    table_free(&profile->sites, free);
    lock_order_free(profile->order);
    timeline_close(profile->reader);
}
