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

static uint64_t nanos_between(uint64_t start, uint64_t end)
{
    return end > start ? end - start : 0;
}

static void add_to_site(struct lock_profile *profile, const struct timeline_step *step,
                        struct lock_counts counts)
{
    struct lock_row *row = row_of(profile, step->object);

    add_counts(&row->counts, counts);
    add_counts(&site_of(profile, row, step->stack)->counts, counts);
}

static void end_block(struct lock_profile *profile, uint32_t thread, uint64_t nanos)
{
    struct timeline_step *block = table_get(&profile->blocks, thread);

    if (block && block->op) {
        add_to_site(profile, block,
                    (struct lock_counts){.blocked_nanos = nanos_between(block->nanos, nanos)});
        block->op = OP_NONE;
    }
}

static void begin_block(struct lock_profile *profile, const struct timeline_step *step)
{
    struct timeline_step *block = table_get(&profile->blocks, step->thread);

    if (!block)
        table_put(&profile->blocks, step->thread, block = memory_new(1, sizeof *block));
    *block = *step;
    add_to_site(profile, step, (struct lock_counts){.contended = 1});
}

static void count_acquisition(struct lock_profile *profile, const struct timeline_step *step)
{
    struct lock_row *row = row_of(profile, step->object);
    bool is_handover = row->is_many ? step->after.index != 0
                                    : row->last_owner != THREAD_NONE && row->last_owner != step->thread;
    bool may_have_blocked = is_handover && step->flags & STEP_CLOSE_BEHIND && !step->since.index;

    row->last_owner = step->thread;
    row->is_estimated |= may_have_blocked;
    add_to_site(
        profile, step,
        (struct lock_counts){.acquisitions = 1, .contended = may_have_blocked, .handovers = is_handover});
}

static void count_step(struct lock_profile *profile, const struct timeline_step *step)
{
    if (step->op == OP_LOCK || step->op == OP_WAKE || step->op == OP_BLOCK)
        end_block(profile, step->thread, step->nanos);
    if (!step->object.label)
        return;
    if (step->op == OP_BLOCK)
        begin_block(profile, step);
    else if (timeline_acquires(step))
        count_acquisition(profile, step);
    else if ((step->op == OP_UNLOCK || step->op == OP_WAIT) && step->since.index)
        row_of(profile, step->object)->counts.held_nanos += nanos_between(step->since.nanos, step->nanos);
}

/* What is still held or awaited counts up to the end. */
static void count_open_spans(struct lock_profile *profile, uint64_t end)
{
    for (uint32_t thread = 0; thread < timeline_thread_count(profile->reader); thread++) {
        size_t count;
        const struct timeline_step *holds = timeline_holds(profile->reader, thread, &count);

        end_block(profile, thread, end);
        for (size_t i = 0; i < count; i++)
            row_of(profile, holds[i].object)->counts.held_nanos += nanos_between(holds[i].nanos, end);
    }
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
    uint64_t end = 0;

    *profile = (struct lock_profile){.reader = timeline_open(timeline, error), .order = lock_order_new()};
    if (!profile->reader)
        return false;
    while ((step = timeline_next(profile->reader))) {
        end = step->nanos > end ? step->nanos : end;
        count_step(profile, step);
        lock_order_add(profile->order, profile->reader, step);
    }
    count_open_spans(profile, end);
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
    table_free(&profile->blocks, free);
    lock_order_free(profile->order);
    timeline_close(profile->reader);
}
