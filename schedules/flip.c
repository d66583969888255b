#include "schedules/flip.h"

#include "common/memory.h"
#include "schedules/schedule.h"

#include <stdlib.h>
#include <string.h>

/* More added events than this would make a schedule slow to write and to follow. */
enum {
    REPEATS_LIMIT = 1 << 20
};

enum mark_action {
    MARK_DEFER,
    MARK_FOLLOW,
    MARK_AWAIT,
};

struct mark {
    enum mark_action action;
    struct moment moment;
};

struct flipped_thread {
    /* The progress of the events that have been added to it. */
    uint64_t added;
    /* Its events at the start of its current turn, as the original counts them. */
    uint64_t turn_start;
    bool is_held;
    bool start_is_held;
};

struct flipping {
    const struct flip *flip;
    /* A shallow copy of the original, with its own table of sites. */
    struct manifest manifest;
    site_id deferred_site;
    site_id awaited_site;
    struct schedule_writer *writer;
    struct error *error;
    enum flip_result result;

    struct mark marks[FLIP_FOLLOWERS + 2];
    size_t mark_count;
    size_t marks_done;
    uint64_t turn;
    /* The turn at whose end the wait is over, once that is known. */
    uint64_t last_turn;
    struct flipped_thread *threads;

    struct record *held;
    size_t held_count;
    size_t held_capacity;
    bool holds_output;
    /* A switch is written once it is known who runs next. */
    struct record open_switch;
    bool has_open_switch;
};

static void refuse(struct flipping *flipping)
{
    if (flipping->result == FLIP_WRITTEN)
        flipping->result = FLIP_REFUSED;
}

static void append(struct flipping *flipping, const struct record *record)
{
    if (flipping->result == FLIP_WRITTEN && !schedule_append(flipping->writer, record, flipping->error))
        flipping->result = FLIP_FAILED;
}

static void close_switch(struct flipping *flipping, uint32_t next)
{
    flipping->open_switch.next = next;
    if (flipping->has_open_switch && flipping->open_switch.thread != next)
        append(flipping, &flipping->open_switch);
    flipping->has_open_switch = false;
}

static void write_record(struct flipping *flipping, const struct record *record)
{
    close_switch(flipping, record->thread);
    if (record->type == RECORD_VALUE) {
        append(flipping, record);
    } else {
        flipping->open_switch = *record;
        flipping->has_open_switch = true;
    }
}

static enum site_kind value_kind(const struct flipping *flipping, const struct record *record)
{
    return record->type == RECORD_VALUE ? flipping->manifest.sites[record->site].kind : SITE_NONE;
}

/* Takes a record that counts events as the original does. */
static void put(struct flipping *flipping, struct record record)
{
    const struct flipped_thread *thread = &flipping->threads[record.thread];
    enum site_kind kind = value_kind(flipping, &record);
    bool is_output = kind == SITE_OUTPUT || kind == SITE_UNCAUGHT;
    uint64_t progress = ((uint64_t)record.check << PROGRESS_EVENT_BITS | record.events) + thread->added;

    record.events = progress_events(progress);
    record.check = progress_check(progress);
    if (!thread->is_held) {
        if (thread->start_is_held || (is_output && flipping->holds_output))
            refuse(flipping);
        write_record(flipping, &record);
        return;
    }
    flipping->holds_output |= is_output;
    if (kind == SITE_THREAD_START && (uint64_t)record.value < flipping->manifest.thread_count)
        flipping->threads[record.value].start_is_held = true;
    flipping->held =
        memory_grow(flipping->held, &flipping->held_capacity, flipping->held_count + 1, sizeof record);
    /* The reader's copy lasts only until it reads on. */
    if (record.bytes)
        record.bytes = memcpy(memory_new(record.value, 1), record.bytes, record.value);
    flipping->held[flipping->held_count++] = record;
}

static void forget_held(struct flipping *flipping)
{
    while (flipping->held_count)
        free((void *)flipping->held[--flipping->held_count].bytes);
}

static void release_held(struct flipping *flipping)
{
    for (size_t i = 0; i < flipping->held_count; i++)
        write_record(flipping, &flipping->held[i]);
    for (size_t i = 0; i < flipping->manifest.thread_count; i++)
        flipping->threads[i].is_held = flipping->threads[i].start_is_held = false;
    forget_held(flipping);
    flipping->holds_output = false;
}

static void add_events(struct flipping *flipping, uint32_t thread, uint64_t events, site_id site,
                       uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        put(flipping,
            (struct record){.type = RECORD_VALUE, .thread = thread, .events = events, .site = site});
        flipping->threads[thread].added += progress_step(&flipping->manifest.sites[site]);
    }
}

static void cut(struct flipping *flipping, uint32_t thread, uint64_t events, site_id site)
{
    put(flipping, (struct record){.type = RECORD_SWITCH, .thread = thread, .events = events, .site = site});
}

/* Holds back an event and all that its thread does afterwards. */
static void hold_from(struct flipping *flipping, uint32_t thread, uint64_t events, site_id site)
{
    if (events > flipping->threads[thread].turn_start)
        cut(flipping, thread, events, site);
    flipping->threads[thread].is_held = true;
}

static void mark_deferred(struct flipping *flipping, uint32_t thread, struct moment moment)
{
    site_id site = flipping->deferred_site;

    if (moment.is_event) {
        hold_from(flipping, thread, moment.events, site);
        return;
    }
    add_events(flipping, thread, moment.events, site, moment.repeats);
    cut(flipping, thread, moment.events, site);
    flipping->threads[thread].is_held = true;
    add_events(flipping, thread, moment.events, site, 1);
}

/* What the thread does next may be changed by the flip, so the cut cannot name a site. */
static void mark_awaited(struct flipping *flipping, struct moment moment, const struct record *next)
{
    if (flipping->threads[next->thread].is_held)
        refuse(flipping);
    if (!moment.is_event)
        add_events(flipping, next->thread, moment.events, flipping->awaited_site, moment.repeats + 1);
    if (flipping->flip->is_long || (next->type == RECORD_SWITCH && next->events == moment.events)) {
        flipping->last_turn = flipping->flip->last_turn;
    } else {
        cut(flipping, next->thread, moment.events, RECORD_ANY_EVENT);
        release_held(flipping);
    }
}

/* Carries out the marks that come before this record. */
static void follow_marks(struct flipping *flipping, const struct record *next)
{
    for (; flipping->marks_done < flipping->mark_count; flipping->marks_done++) {
        const struct mark *mark = &flipping->marks[flipping->marks_done];

        if (mark->moment.turn != flipping->turn || mark->moment.events > next->events)
            return;
        if (mark->moment.events < flipping->threads[next->thread].turn_start)
            refuse(flipping);
        if (mark->action == MARK_DEFER)
            mark_deferred(flipping, next->thread, mark->moment);
        else if (mark->action == MARK_FOLLOW)
            hold_from(flipping, next->thread, mark->moment.events, RECORD_ANY_EVENT);
        else
            mark_awaited(flipping, mark->moment, next);
    }
}

static void copy_records(struct flipping *flipping, struct schedule_reader *reader)
{
    struct record record;

    do {
        if (!schedule_next(reader, &record, flipping->error)) {
            flipping->result = FLIP_FAILED;
            return;
        }
        follow_marks(flipping, &record);
        put(flipping, record);
        if (record.type != RECORD_SWITCH)
            continue;
        flipping->threads[record.thread].turn_start = record.events;
        if (flipping->turn++ == flipping->last_turn)
            release_held(flipping);
    } while (flipping->result == FLIP_WRITTEN &&
             (record.type != RECORD_SWITCH || record.next != THREAD_NONE));

    if (flipping->marks_done < flipping->mark_count || flipping->held_count)
        refuse(flipping);
    close_switch(flipping, THREAD_NONE);
}

/* A switch before an ordered access needs no site of its own. */
static site_id add_site(struct manifest *manifest, const struct flat_site *flat)
{
    if (!site_kind_is_plain(flat->kind))
        return RECORD_ANY_EVENT;
    manifest->sites[manifest->site_count] = flat_site_get(flat);
    return (site_id)manifest->site_count++;
}

static bool comes_before(struct moment a, struct moment b)
{
    return a.turn < b.turn || (a.turn == b.turn && a.events < b.events);
}

static void plan_marks(struct flipping *flipping)
{
    const struct flip *flip = flipping->flip;
    struct moment awaited = flip->awaited;
    size_t follower = 0;

    if (flip->follower_count > FLIP_FOLLOWERS || flip->deferred.repeats > REPEATS_LIMIT ||
        awaited.repeats > REPEATS_LIMIT) {
        refuse(flipping);
        return;
    }
    flipping->deferred_site = add_site(&flipping->manifest, &flip->deferred_site);
    flipping->awaited_site = add_site(&flipping->manifest, &flip->awaited_site);
    /* Its mark stands after it. */
    awaited.events += awaited.is_event;

    flipping->marks[flipping->mark_count++] = (struct mark){MARK_DEFER, flip->deferred};
    while (follower < flip->follower_count && comes_before(flip->followers[follower], awaited))
        flipping->marks[flipping->mark_count++] = (struct mark){MARK_FOLLOW, flip->followers[follower++]};
    flipping->marks[flipping->mark_count++] = (struct mark){MARK_AWAIT, awaited};
    while (follower < flip->follower_count)
        flipping->marks[flipping->mark_count++] = (struct mark){MARK_FOLLOW, flip->followers[follower++]};
}

static void rewrite(struct flipping *flipping, struct schedule_reader *reader)
{
    const struct manifest *original = schedule_manifest(reader);
    struct manifest *manifest = &flipping->manifest;

    *manifest = *original;
    manifest->sites = memory_new(original->site_count + 2, sizeof *manifest->sites);
    memcpy(manifest->sites, original->sites, original->site_count * sizeof *manifest->sites);
    flipping->threads = memory_new(manifest->thread_count, sizeof *flipping->threads);
    if (flipping->flip)
        plan_marks(flipping);
    copy_records(flipping, reader);

    if (flipping->result != FLIP_WRITTEN)
        schedule_abandon(flipping->writer);
    else if (!schedule_finish(flipping->writer, manifest, flipping->error))
        flipping->result = FLIP_FAILED;
    forget_held(flipping);
    free(flipping->held);
    free(flipping->threads);
    free(manifest->sites);
}

enum flip_result flip_apply(const char *from, const char *to, const struct flip *flip, struct error *error)
{
    struct schedule_reader *reader = schedule_open(from, error);

    if (!reader)
        return FLIP_FAILED;
    struct flipping flipping = {
        .flip = flip, .writer = schedule_create(to, error), .error = error, .last_turn = UINT64_MAX};

    if (flipping.writer)
        rewrite(&flipping, reader);
    schedule_close(reader);
    return flipping.writer ? flipping.result : FLIP_FAILED;
}
