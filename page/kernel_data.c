#include "page/kernel_data.h"

#include "common/memory.h"
#include "page/page.h"
#include "schedules/schedule.h"
#include "schedules/spans.h"

#include <stdlib.h>

/* How far a walk through the records has come in one thread. */
struct cursor {
    uint64_t events;
    /* Its first span that has no number yet. */
    struct span *span;
};

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;

    return a->thread != b->thread ? (a->thread > b->thread) - (a->thread < b->thread)
                                  : (a->events > b->events) - (a->events < b->events);
}

/* Turns each span's `events`, which counts within its thread, into the number of that event in the run. */
static bool number_events(struct spans *spans, const struct view_input *input, struct error *error)
{
    struct schedule_reader *reader = schedule_open(input->schedule, error);
    struct cursor *cursors = memory_new(input->manifest->thread_count, sizeof *cursors);
    struct span *end = spans->items + spans->count;
    struct record record = {0};
    uint64_t total = 0;
    bool is_read = reader;

    qsort(spans->items, spans->count, sizeof *spans->items, compare_spans);
    for (size_t i = spans->count; i-- > 0 && spans->items;)
        if (spans->items[i].events)
            cursors[spans->items[i].thread].span = &spans->items[i];
    while (is_read && (record.type != RECORD_SWITCH || record.next != THREAD_NONE) &&
           (is_read = schedule_next(reader, &record, error))) {
        struct cursor *cursor = &cursors[record.thread];

        total += record.events - cursor->events;
        cursor->events = record.events;
        for (; cursor->span && cursor->span < end && cursor->span->thread == record.thread &&
               cursor->span->events <= record.events;
             cursor->span++)
            cursor->span->events += total - record.events;
    }
    for (uint32_t thread = 0; thread < input->manifest->thread_count; thread++)
        for (struct span *span = cursors[thread].span; span && span < end && span->thread == thread; span++)
            span->events = 0;
    free(cursors);
    schedule_close(reader);
    return is_read;
}

static void write_spans(struct json *json, const struct spans *spans)
{
    uint64_t origin = spans_origin(spans);

    json_begin_array(json, "spans");
    for (const struct span *span = spans->items; span < spans->items + spans->count; span++) {
        bool has_waker = span->kind >= SPAN_PARK && span->waker != THREAD_NONE;
        const int64_t row[] = {span->kind,   span->thread, span->start - origin,
                               span->length, span->events, has_waker ? span->waker + 1 : 0};

        json_numbers(json, NULL, row, COUNT_OF(row));
    }
    json_end(json);
}

bool kernel_data_write(struct json *json, const struct view_input *input, struct error *error)
{
    struct spans spans = {0};
    bool is_present = false;
    bool is_read = spans_load(&spans, &is_present, input->schedule, input->manifest, error);

    if (is_read && spans.count) {
        size_t excess = spans.count > PAGE_STEP_LIMIT ? spans.count - PAGE_STEP_LIMIT : 0;
        struct spans latest = {.items = spans.items + excess, .count = spans.count - excess};

        is_read = number_events(&latest, input, error);
        json_begin_object(json, "kernel");
        json_unsigned(json, "missing", excess + spans.left_out + spans.lost_events);
        json_begin_array(json, "kinds");
        for (int kind = 0; kind < SPAN_KINDS; kind++)
            json_string(json, NULL, span_kind_text(kind));
        json_end(json);
        write_spans(json, &latest);
        json_end(json);
    }
    spans_free(&spans);
    return is_read;
}
