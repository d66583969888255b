/*
 * From a journal to a schedule: a merge of all threads' turns by ticket.
 *
 * A turn runs from the progress that it logged to that of its thread's next turn, or to the thread's
 * final progress. A turn in which no event completed changes nothing, and is left out.
 */
#include "schedules/journal.h"

#include "common/memory.h"
#include "schedules/journal_read.h"
#include "schedules/schedule.h"

#include <stdlib.h>

enum {
    /* A check is three bytes that do not compress, which is more than the rest of a switch. */
    CHECK_INTERVAL = 16,
    /* Until a schedule has this many switches its size does not matter, so each one has a check. */
    CHECKED_SWITCHES = 4096,
    /* Fewer threads than this stay in the cache by themselves. */
    PREFETCHED_THREADS = 64,
};

struct turn {
    uint64_t ticket;
    uint64_t progress;
    site_id site;
};

/* One thread's place in the merge. */
struct track {
    /* The turn that it takes next. When none is left, this holds its final progress and no site. */
    struct turn turn;
    bool has_turn;
    /* Whether each stream holds an entry that has not been used yet. */
    bool has_later_turn;
    bool has_value;
    uint8_t switches_since_check;
    uint64_t final_progress;
    struct journal_turns turns;
    struct journal_values values;
};

struct waiting {
    uint64_t ticket;
    uint32_t thread;
};

struct merge {
    struct journal_reader *reader;
    struct schedule_writer *writer;
    struct track *tracks;
    /* A binary heap of the threads that have a turn left, with the lowest ticket first. */
    struct waiting *heap;
    size_t heap_size;
    uint64_t switches;
};

/* Moves on to the next turn that completed an event. */
static void advance_turn(struct journal_reader *reader, struct track *track)
{
    while (track->has_later_turn &&
           progress_events(track->turns.progress) < progress_events(track->final_progress)) {
        track->turn = (struct turn){track->turns.ticket, track->turns.progress, track->turns.site};
        track->has_later_turn = journal_next_turn(reader, &track->turns);
        if (!track->has_later_turn ||
            progress_events(track->turns.progress) > progress_events(track->turn.progress))
            return;
    }
    track->turn = (struct turn){.progress = track->final_progress};
    track->has_turn = false;
}

static void sift_down(struct merge *merge, size_t index, struct waiting item)
{
    struct waiting *heap = merge->heap;

    for (size_t child; (child = 2 * index + 1) < merge->heap_size; index = child) {
        /* The slot past the end holds the largest ticket, which saves testing for a second child. */
        child += heap[child + 1].ticket < heap[child].ticket;
        if (heap[child].ticket >= item.ticket)
            break;
        heap[index] = heap[child];
    }
    heap[index] = item;
}

static void start_tracks(struct merge *merge, size_t count)
{
    merge->tracks = memory_new(count, sizeof *merge->tracks);
    merge->heap = memory_new(count + 1, sizeof *merge->heap);

    for (uint32_t thread = 0; thread < count; thread++) {
        struct track *track = &merge->tracks[thread];

        track->final_progress = journal_reader_thread(merge->reader, thread, &track->turns, &track->values);
        track->has_later_turn = journal_next_turn(merge->reader, &track->turns);
        track->has_value = journal_next_value(merge->reader, &track->values);
        track->has_turn = true;
        advance_turn(merge->reader, track);
        if (track->has_turn)
            merge->heap[merge->heap_size++] = (struct waiting){track->turn.ticket, thread};
    }
    merge->heap[merge->heap_size].ticket = UINT64_MAX;
    for (size_t i = merge->heap_size / 2; i-- > 0;)
        sift_down(merge, i, merge->heap[i]);
}

static uint32_t first_in_line(const struct merge *merge)
{
    return merge->heap_size ? merge->heap[0].thread : THREAD_NONE;
}

/*
 * Thousands of live threads do not fit in the cache. The heap's root is next and one of its children
 * comes after that, so a track is fetched two turns ahead, and the bytes that it points to one.
 */
static inline __attribute__((always_inline)) void prefetch_tracks(const struct merge *merge)
{
    if (merge->heap_size < PREFETCHED_THREADS)
        return;

    const struct track *next = &merge->tracks[merge->heap[0].thread];
    const struct track *later =
        &merge->tracks[merge->heap[1 + (merge->heap[2].ticket < merge->heap[1].ticket)].thread];
    __builtin_prefetch(next->turns.cursor.bytes.at);
    __builtin_prefetch(next->values.cursor.bytes.at);
    __builtin_prefetch(&later->turn);
    __builtin_prefetch(&later->turns);
    __builtin_prefetch(&later->values);
    __builtin_prefetch(&later->values.wide_value);
}

/* Ends the turn of the thread that is first in line, and queues its next one. */
static void pass_turn(struct merge *merge, struct track *track)
{
    struct waiting item = merge->heap[0];

    advance_turn(merge->reader, track);
    if (track->has_turn) {
        item.ticket = track->turn.ticket;
    } else {
        item = merge->heap[--merge->heap_size];
        merge->heap[merge->heap_size].ticket = UINT64_MAX;
    }
    sift_down(merge, 0, item);
    prefetch_tracks(merge);
}

/* Writes the values of the events that come before the thread's next turn. */
static bool write_values(struct merge *merge, uint32_t thread, struct error *error)
{
    struct track *track = &merge->tracks[thread];

    while (track->has_value && track->values.events < progress_events(track->turn.progress)) {
        struct record record = {
            .type = RECORD_VALUE,
            .thread = thread,
            .events = track->values.events,
            .site = journal_reader_site(merge->reader, track->values.site),
            .value = track->values.value,
            .bytes = track->values.bytes,
        };

        if (!schedule_append(merge->writer, &record, error))
            return false;
        track->has_value = journal_next_value(merge->reader, &track->values);
    }
    return true;
}

static bool write_switch(struct merge *merge, uint32_t thread, uint64_t progress, struct error *error)
{
    struct track *track = &merge->tracks[thread];
    bool has_check = merge->switches++ < CHECKED_SWITCHES || !track->has_turn ||
                     ++track->switches_since_check == CHECK_INTERVAL;
    struct record record = {
        .type = RECORD_SWITCH,
        .thread = thread,
        .events = progress_events(progress),
        .site = journal_reader_site(merge->reader, track->turn.site),
        .next = first_in_line(merge),
        .has_check = has_check,
        .check = progress_check(progress),
    };

    if (has_check)
        track->switches_since_check = 0;
    return schedule_append(merge->writer, &record, error);
}

static bool write_records(struct merge *merge, struct error *error)
{
    /* A schedule starts in the main thread's turn, even if that has no event in it. */
    if (first_in_line(merge) != THREAD_MAIN && !write_switch(merge, THREAD_MAIN, 0, error))
        return false;

    for (uint32_t thread; (thread = first_in_line(merge)) != THREAD_NONE;) {
        struct track *track = &merge->tracks[thread];

        do
            pass_turn(merge, track);
        while (first_in_line(merge) == thread);
        if (!write_values(merge, thread, error) || !write_switch(merge, thread, track->turn.progress, error))
            return false;
    }
    return true;
}

static void decide_outcome(const struct journal_reader *reader, int exit_status, struct manifest *manifest)
{
    bool is_complete = journal_reader_has_mark(reader, JOURNAL_COMPLETE);

    manifest->exit_status = exit_status;
    if (!is_complete && !manifest->cut_short)
        manifest->cut_short = memory_string("the JVM was killed or crashed");

    if (journal_reader_has_mark(reader, JOURNAL_DEADLOCKED))
        manifest->outcome = OUTCOME_DEADLOCK;
    else if (journal_reader_has_mark(reader, JOURNAL_LIVELOCKED))
        manifest->outcome = OUTCOME_LIVELOCK;
    else if (manifest->exception_count)
        manifest->outcome = OUTCOME_EXCEPTION;
    else
        manifest->outcome = exit_status != 0 && is_complete ? OUTCOME_EXIT : OUTCOME_PASS;
}

bool journal_convert(const char *journal_path, const char *schedule_path, int exit_status,
                     struct error *error)
{
    struct manifest manifest;
    struct merge merge = {.reader = journal_reader_open(journal_path, &manifest, error)};
    bool ok = merge.reader || error_prefix(error, "%s", journal_path);

    if (ok && (ok = (merge.writer = schedule_create(schedule_path, error)))) {
        start_tracks(&merge, manifest.thread_count);
        decide_outcome(merge.reader, exit_status, &manifest);
        ok = write_records(&merge, error) &&
             (journal_reader_check(merge.reader, error) || error_prefix(error, "%s", journal_path));
    }
    free(merge.heap);
    free(merge.tracks);
    journal_reader_close(merge.reader);

    if (ok)
        ok = schedule_finish(merge.writer, &manifest, error);
    else
        schedule_abandon(merge.writer);
    manifest_free(&manifest);
    return ok;
}
