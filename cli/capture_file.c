#include "cli/capture_file.h"

#include "common/memory.h"
#include "report/method_times.h"
#include "schedules/schedule.h"
#include "timeline/capture.h"
#include "timeline/capture_names.h"

#include <unistd.h>

/* The records say no more than how many steps each thread has. */
static bool write_schedule(const char *path, struct manifest *manifest, struct error *error)
{
    struct schedule_writer *writer = schedule_create(path, error);

    if (!manifest->thread_count)
        manifest_add_thread(manifest, THREAD_NONE, "main");
    manifest_add_builtin_sites(manifest);
    for (uint32_t i = 0; writer && i < manifest->thread_count; i++) {
        struct record turn = {.type = RECORD_SWITCH,
                              .thread = i,
                              .events = manifest->threads[i].events,
                              .next = i + 1 < manifest->thread_count ? i + 1 : THREAD_NONE};

        manifest->events += turn.events;
        if (!schedule_append(writer, &turn, error)) {
            schedule_abandon(writer);
            return false;
        }
    }
    return writer && schedule_finish(writer, manifest, error);
}

static bool write_timeline(const char *path, const struct capture_area *area, struct manifest *manifest,
                           struct error *error)
{
    struct timeline_writer *writer = timeline_create(path, TIMELINE_FROM_CAPTURE, error);

    if (!writer)
        return false;
    capture_to_timeline(area, writer, manifest);
    bool is_written = timeline_finish(writer, error);

    timeline_writer_free(writer);
    return is_written;
}

static bool write_times(const char *path, const struct capture_area *area, const struct string_list *patterns,
                        struct error *error)
{
    struct method_times times = {0};
    size_t capacity = 0;
    struct note note;

    for (size_t i = 0; i < patterns->count; i++)
        string_list_add(&times.patterns, patterns->items[i]);
    for (uint64_t id = area->times; capture_read_link(area, &id, &note);) {
        times.rows = memory_grow(times.rows, &capacity, times.count + 1, sizeof *times.rows);
        times.rows[times.count++] = (struct method_time){
            .method = memory_string(varint_get_string(&note.texts)),
            .calls = note.numbers[TIME_NOTE_CALLS],
            .exceptions = note.numbers[TIME_NOTE_EXCEPTIONS],
            .unfinished = note.numbers[TIME_NOTE_UNFINISHED],
            .total_nanos = note.numbers[TIME_NOTE_TOTAL],
            .self_nanos = note.numbers[TIME_NOTE_SELF],
            .longest_nanos = note.numbers[TIME_NOTE_LONGEST],
        };
    }
    bool is_written = method_times_write(&times, path, error);

    method_times_free(&times);
    return is_written;
}

/* Each part waits where a recording's journal would. */
bool capture_file_write(const struct destination *destination, const struct capture_area *area,
                        const struct string_list *traced, struct manifest *manifest, struct error *error)
{
    const char *part = destination->journal;
    const char *draft = destination->draft;
    bool is_written = write_timeline(part, area, manifest, error) && write_schedule(draft, manifest, error) &&
                      timeline_store(part, draft, error) &&
                      (!traced->count || (write_times(part, area, traced, error) &&
                                          method_times_store(part, draft, TIMED_RECORDING, error)));

    unlink(part);
    if (!is_written)
        unlink(draft);
    return is_written && destination_keep(destination, error);
}
