/*
 * Slices on one track must nest. So a thread has a track for its steps and waits, and under it one for its
 * traced methods and one for each lock that it holds at the same time.
 */
#include "report/perfetto.h"

#include "common/memory.h"
#include "common/table.h"
#include "report/perfetto_packets.h"
#include "schedules/spans.h"
#include "timeline/reader.h"
#include "timeline/spans.h"

#include <stdlib.h>

enum {
    RANK_HOLDS,
    RANK_METHODS,
};

struct hold_track {
    uint64_t track;
    /* The step that began the hold, or 0 if the track is free. */
    uint64_t since;
};

struct thread_tracks {
    uint64_t steps;
    uint64_t methods;
    struct hold_track *holds;
    size_t hold_count;
    size_t hold_capacity;
    /* The step that began its present wait, or 0. */
    uint64_t waiting_since;
    bool is_preempted;
};

struct export
{
    struct perfetto_packets *packets;
    struct timeline_reader *reader;
    uint64_t group;
    struct table threads;
};

static struct thread_tracks *tracks_of(struct export *export, uint32_t thread)
{
    struct thread_tracks *tracks = table_get(&export->threads, thread);

    if (!tracks) {
        tracks = memory_new(1, sizeof *tracks);
        tracks->steps = perfetto_add_track(export->packets, export->group,
                                           timeline_thread_name(export->reader, thread), thread, false);
        table_put(&export->threads, thread, tracks);
    }
    return tracks;
}

static void free_tracks(void *tracks)
{
    free(((struct thread_tracks *)tracks)->holds);
    free(tracks);
}

static void end_slice(struct perfetto_packets *packets, uint64_t track, uint64_t nanos)
{
    perfetto_add_event(packets,
                       &(struct perfetto_event){.type = PERFETTO_END, .track = track, .nanos = nanos});
}

static struct hold_track *find_hold(const struct thread_tracks *tracks, uint64_t since)
{
    for (size_t i = 0; i < tracks->hold_count; i++)
        if (tracks->holds[i].since == since)
            return &tracks->holds[i];
    return NULL;
}

static void end_spans(struct export *export, struct thread_tracks *tracks, const struct timeline_step *step)
{
    enum timeline_span begun = timeline_span_of(step);
    struct hold_track *hold = step->since.index ? find_hold(tracks, step->since.index) : NULL;

    if (tracks->is_preempted)
        end_slice(export->packets, tracks->steps, step->nanos);
    tracks->is_preempted = false;
    if (tracks->waiting_since &&
        (tracks->waiting_since == step->since.index || begun == TIMELINE_WAIT || begun == TIMELINE_BLOCKED)) {
        end_slice(export->packets, tracks->steps, step->nanos);
        tracks->waiting_since = 0;
    }
    if (hold) {
        end_slice(export->packets, hold->track, step->nanos);
        hold->since = 0;
    }
    if (step->op == OP_EXIT && step->since.index)
        end_slice(export->packets, tracks->methods, step->nanos);
}

/* 0 for a hold that the reader does not follow, and whose end would thus never be known. */
static uint64_t take_hold_track(struct export *export, struct thread_tracks *tracks,
                                const struct timeline_step *step)
{
    struct hold_track *hold = find_hold(tracks, 0);
    size_t count;
    const struct timeline_step *holds = timeline_holds(export->reader, step->thread, &count);

    if (!count || holds[count - 1].index != step->index)
        return 0;
    if (!hold) {
        tracks->holds =
            memory_grow(tracks->holds, &tracks->hold_capacity, tracks->hold_count + 1, sizeof *hold);
        hold = &tracks->holds[tracks->hold_count++];
        hold->track = perfetto_add_track(export->packets, tracks->steps, "holds", RANK_HOLDS, true);
    }
    hold->since = step->index;
    return hold->track;
}

/* An edge is known only at its end, so its beginning is an instant of its own, written late. */
static void begin_flow(struct export *export, const struct timeline_step *step)
{
    char *name = memory_format("%s \"%s\"", step->flags & STEP_RACES ? "races with" : "leads to",
                               timeline_thread_name(export->reader, step->thread));

    perfetto_add_event(export->packets,
                       &(struct perfetto_event){
                           .type = PERFETTO_INSTANT,
                           .track = tracks_of(export, step->after.thread)->steps,
                           .nanos = step->after.nanos < step->nanos ? step->after.nanos : step->nanos,
                           .name = name,
                           .category = "edge",
                           .begins_flow = step->index,
                       });
    free(name);
}

static void add_step(struct export *export, const struct timeline_step *step)
{
    struct thread_tracks *tracks = tracks_of(export, step->thread);
    enum timeline_span span = timeline_span_of(step);
    char *text = timeline_step_text(export->reader, step);
    struct perfetto_event event = {
        .type = PERFETTO_INSTANT,
        .track = tracks->steps,
        .nanos = step->nanos,
        .name = text,
        .category = step->flags & STEP_RACES ? "race" : timeline_op_name(step->op),
        .event = step->event,
        .stack = step->stack,
        .ends_flow = step->after.index ? step->index : 0,
    };

    end_spans(export, tracks, step);
    if (step->after.index)
        begin_flow(export, step);
    if (span == TIMELINE_WAIT || span == TIMELINE_BLOCKED)
        tracks->waiting_since = step->index;
    tracks->is_preempted = span == TIMELINE_PREEMPTED;
    if (tracks->is_preempted || tracks->waiting_since == step->index)
        event.type = PERFETTO_BEGIN;
    perfetto_add_event(export->packets, &event);
    free(text);

    if (span == TIMELINE_METHOD && !tracks->methods)
        tracks->methods = perfetto_add_track(export->packets, tracks->steps, "methods", RANK_METHODS, false);
    event.track = span == TIMELINE_METHOD ? tracks->methods
                  : span == TIMELINE_HOLD ? take_hold_track(export, tracks, step)
                                          : 0;
    if (!event.track)
        return;
    event.type = PERFETTO_BEGIN;
    event.name = text = timeline_span_text(export->reader, step);
    event.category = timeline_span_name(span);
    event.ends_flow = 0;
    perfetto_add_event(export->packets, &event);
    free(text);
}

/* Spans of one kind never overlap within a thread, and those of a processor and its queue alternate. */
static void add_kernel_spans(struct perfetto_packets *packets, const struct spans *spans,
                             const struct manifest *manifest, uint64_t shift)
{
    uint64_t group = perfetto_add_track(packets, 0, "Kernel: the recorded run", 1, false);
    uint64_t(*tracks)[SPAN_KINDS] = memory_new(manifest->thread_count, sizeof *tracks);

    for (const struct span *span = spans->items; span < spans->items + spans->count; span++) {
        uint64_t *own = tracks[span->thread];
        enum span_kind row = span->kind == SPAN_RUN_QUEUE ? SPAN_ON_CPU : span->kind;

        if (!own[SPAN_ON_CPU])
            own[SPAN_ON_CPU] =
                perfetto_add_track(packets, group, manifest->threads[span->thread].name, span->thread, false);
        if (!own[row])
            own[row] = perfetto_add_track(packets, own[SPAN_ON_CPU], span_kind_text(row), row, false);
        perfetto_add_event(packets,
                           &(struct perfetto_event){PERFETTO_BEGIN, own[row], span->start + shift,
                                                    span_kind_text(span->kind), .category = "kernel"});
        end_slice(packets, own[row], span->start + span->length + shift);
    }
    free(tracks);
}

bool perfetto_write(FILE *out, const struct view_input *input, struct error *error)
{
    struct export export = {.reader = timeline_open(input->timeline, error)};
    struct spans spans = {0};
    uint64_t first_nanos = 0;
    bool has_spans;

    if (!export.reader)
        return false;
    bool is_replay = timeline_source(export.reader) == TIMELINE_FROM_REPLAY;

    export.packets = perfetto_packets_new(out);
    export.group =
        perfetto_add_track(export.packets, 0, is_replay ? "Threads: the replay" : "Threads", 0, false);
    for (const struct timeline_step *step; !ferror(out) && (step = timeline_next(export.reader));) {
        if (step->index == 1)
            first_nanos = step->nanos;
        add_step(&export, step);
    }
    bool is_read = timeline_check(export.reader, error) &&
                   spans_load(&spans, &has_spans, input->schedule, input->manifest, error);

    /* A replay may run days after the recording, so the two are made to begin together. */
    if (is_read && spans.count)
        add_kernel_spans(export.packets, &spans, input->manifest,
                         is_replay ? first_nanos - spans_origin(&spans) : 0);
    spans_free(&spans);
    table_free(&export.threads, free_tracks);
    perfetto_packets_free(export.packets);
    timeline_close(export.reader);
    return is_read;
}
