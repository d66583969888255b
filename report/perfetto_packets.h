/*
 * Perfetto's native trace format: a stream of TracePacket messages, each a track or an event on one.
 *
 * Names and stacks are interned, which means written once and numbered. Events may come in any order of
 * time, since Perfetto sorts a file's packets. Texts are given unescaped.
 */
#pragma once

#include "timeline/timeline.h"

struct perfetto_packets;

struct perfetto_packets *perfetto_packets_new(FILE *out);
void perfetto_packets_free(struct perfetto_packets *packets);

/*
 * Returns the new track, which is never 0. `parent` may be. Siblings stand in the order of their ranks,
 * and with `merges` those of one name are shown as one, on which slices may overlap.
 */
uint64_t perfetto_add_track(struct perfetto_packets *packets, uint64_t parent, const char *name,
                            uint32_t rank, bool merges);

/* The values of TrackEvent.Type. */
enum perfetto_type {
    PERFETTO_BEGIN = 1,
    /* Ends the track's innermost slice. */
    PERFETTO_END = 2,
    PERFETTO_INSTANT = 3,
};

/* The members after `nanos` may be 0 or NULL. */
struct perfetto_event {
    enum perfetto_type type;
    uint64_t track;
    uint64_t nanos;
    const char *name;
    const char *category;
    /* The event's number in the schedule. */
    uint64_t event;
    const struct timeline_frame *stack;
    /* An arrow leads from the event that begins a flow to the one that ends it. */
    uint64_t begins_flow;
    uint64_t ends_flow;
};

void perfetto_add_event(struct perfetto_packets *packets, const struct perfetto_event *event);
