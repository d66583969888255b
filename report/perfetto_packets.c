#include "report/perfetto_packets.h"

#include "common/memory.h"
#include "common/text.h"
#include "report/protobuf.h"
#include "report/text_ids.h"

#include <stdlib.h>

/* The numbers of fields and values in Perfetto's protos/perfetto/trace/, each after its message's name. */
enum {
    TRACE_PACKET = 1,

    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE_ID = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_INTERNED_DATA = 12,
    PACKET_SEQUENCE_FLAGS = 13,
    PACKET_TRACK_DESCRIPTOR = 60,
    SEQUENCE_STATE_CLEARED = 1,
    SEQUENCE_NEEDS_STATE = 2,

    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PARENT_UUID = 5,
    TRACK_CHILD_ORDERING = 11,
    TRACK_SIBLING_ORDER_RANK = 12,
    TRACK_SIBLING_MERGE_BEHAVIOR = 15,
    ORDERING_EXPLICIT = 3,
    MERGE_BY_NAME = 1,
    MERGE_NONE = 2,

    EVENT_DEBUG_ANNOTATIONS = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_IID = 10,
    EVENT_TRACK_UUID = 11,
    EVENT_CATEGORIES = 22,
    EVENT_NAME = 23,
    EVENT_SOURCE_LOCATION_IID = 34,
    EVENT_FLOW_IDS = 47,
    EVENT_TERMINATING_FLOW_IDS = 48,
    EVENT_CALLSTACK_IID = 56,

    ANNOTATION_UINT_VALUE = 3,
    ANNOTATION_NAME = 10,

    INTERNED_EVENT_NAMES = 2,
    INTERNED_SOURCE_LOCATIONS = 4,
    INTERNED_FUNCTION_NAMES = 5,
    INTERNED_FRAMES = 6,
    INTERNED_CALLSTACKS = 7,
    INTERNED_SOURCE_PATHS = 18,

    /* Every interned message has the first, and those that are only a string have the second. */
    ENTRY_IID = 1,
    ENTRY_STRING = 2,
    LOCATION_FILE_NAME = 2,
    LOCATION_FUNCTION_NAME = 3,
    LOCATION_LINE_NUMBER = 4,
    FRAME_FUNCTION_NAME_ID = 2,
    FRAME_SOURCE_PATH_IID = 5,
    FRAME_LINE_NUMBER = 6,
    CALLSTACK_FRAME_IDS = 2,
};

enum {
    SEQUENCE_ID = 1,
    /* Past this, names are spelt out, so that memory stays bounded. */
    INTERNED_NAME_BYTES = 2 << 20,
};

struct perfetto_packets {
    FILE *out;
    struct protobuf message;
    uint64_t tracks;
    bool has_begun;
    struct text_ids names;
    /* Those that were interned, which was under their own ids. */
    struct table places;
    struct table stacks;
};

struct perfetto_packets *perfetto_packets_new(FILE *out)
{
    struct perfetto_packets *packets = memory_new(1, sizeof *packets);

    packets->out = out;
    return packets;
}

void perfetto_packets_free(struct perfetto_packets *packets)
{
    text_ids_free(&packets->names);
    table_free(&packets->places, NULL);
    table_free(&packets->stacks, NULL);
    free(packets->message.bytes);
    free(packets);
}

static size_t begin_packet(struct perfetto_packets *packets)
{
    size_t start = protobuf_begin(&packets->message, TRACE_PACKET);

    protobuf_number(&packets->message, PACKET_SEQUENCE_ID, SEQUENCE_ID);
    protobuf_number(&packets->message, PACKET_SEQUENCE_FLAGS,
                    packets->has_begun ? SEQUENCE_NEEDS_STATE : SEQUENCE_STATE_CLEARED);
    packets->has_begun = true;
    return start;
}

static void end_packet(struct perfetto_packets *packets, size_t start)
{
    protobuf_end(&packets->message, start);
    protobuf_flush(&packets->message, packets->out);
}

static void put_text(struct protobuf *message, uint32_t field, const char *text)
{
    char *escaped = text_escape(text);

    protobuf_string(message, field, escaped);
    free(escaped);
}

uint64_t perfetto_add_track(struct perfetto_packets *packets, uint64_t parent, const char *name,
                            uint32_t rank, bool merges)
{
    struct protobuf *message = &packets->message;
    size_t packet = begin_packet(packets);
    size_t track = protobuf_begin(message, PACKET_TRACK_DESCRIPTOR);

    protobuf_number(message, TRACK_UUID, ++packets->tracks);
    put_text(message, TRACK_NAME, name);
    if (parent)
        protobuf_number(message, TRACK_PARENT_UUID, parent);
    protobuf_number(message, TRACK_CHILD_ORDERING, ORDERING_EXPLICIT);
    protobuf_number(message, TRACK_SIBLING_ORDER_RANK, rank);
    protobuf_number(message, TRACK_SIBLING_MERGE_BEHAVIOR, merges ? MERGE_BY_NAME : MERGE_NONE);
    protobuf_end(message, track);
    end_packet(packets, packet);
    return packets->tracks;
}

static size_t begin_entry(struct protobuf *message, uint32_t table, uint32_t id)
{
    size_t start = protobuf_begin(message, table);

    protobuf_number(message, ENTRY_IID, id);
    return start;
}

static void intern_string(struct protobuf *message, uint32_t table, uint32_t id, const char *text)
{
    size_t entry = begin_entry(message, table, id);

    put_text(message, ENTRY_STRING, text);
    protobuf_end(message, entry);
}

static void intern_place(struct perfetto_packets *packets, const struct timeline_place *place)
{
    struct protobuf *message = &packets->message;

    if (table_put(&packets->places, place->id, packets))
        return;
    char *method = memory_format("%s.%s", place->class_name, place->method_name);
    size_t entry = begin_entry(message, INTERNED_SOURCE_LOCATIONS, place->id);

    put_text(message, LOCATION_FILE_NAME, place->source_file);
    put_text(message, LOCATION_FUNCTION_NAME, method);
    protobuf_number(message, LOCATION_LINE_NUMBER, place->line);
    protobuf_end(message, entry);

    intern_string(message, INTERNED_FUNCTION_NAMES, place->id, method);
    intern_string(message, INTERNED_SOURCE_PATHS, place->id, place->source_file);
    entry = begin_entry(message, INTERNED_FRAMES, place->id);
    protobuf_number(message, FRAME_FUNCTION_NAME_ID, place->id);
    protobuf_number(message, FRAME_SOURCE_PATH_IID, place->id);
    protobuf_number(message, FRAME_LINE_NUMBER, place->line);
    protobuf_end(message, entry);
    free(method);
}

static void put_frames_outermost_first(struct protobuf *message, const struct timeline_frame *frame)
{
    if (!frame)
        return;
    put_frames_outermost_first(message, frame->caller);
    protobuf_number(message, CALLSTACK_FRAME_IDS, frame->place->id);
}

static void intern_stack(struct perfetto_packets *packets, const struct timeline_frame *stack)
{
    for (const struct timeline_frame *frame = stack; frame; frame = frame->caller)
        intern_place(packets, frame->place);
    size_t entry = begin_entry(&packets->message, INTERNED_CALLSTACKS, stack->id);

    put_frames_outermost_first(&packets->message, stack);
    protobuf_end(&packets->message, entry);
}

/* Returns the name's id, or 0 if it has none. */
static uint32_t intern(struct perfetto_packets *packets, const struct perfetto_event *event)
{
    uint32_t name = event->name ? text_ids_find(&packets->names, event->name) : 0;
    bool has_new_name = event->name && !name && packets->names.bytes < INTERNED_NAME_BYTES;
    bool has_new_stack = event->stack && !table_put(&packets->stacks, event->stack->id, packets);

    if (!has_new_name && !has_new_stack)
        return name;
    size_t data = protobuf_begin(&packets->message, PACKET_INTERNED_DATA);

    if (has_new_name) {
        name = text_ids_add(&packets->names, event->name);
        intern_string(&packets->message, INTERNED_EVENT_NAMES, name, event->name);
    }
    if (has_new_stack)
        intern_stack(packets, event->stack);
    protobuf_end(&packets->message, data);
    return name;
}

static void put_details(struct protobuf *message, const struct perfetto_event *event)
{
    if (event->category)
        protobuf_string(message, EVENT_CATEGORIES, event->category);
    if (event->event) {
        size_t annotation = protobuf_begin(message, EVENT_DEBUG_ANNOTATIONS);

        protobuf_string(message, ANNOTATION_NAME, "event");
        protobuf_number(message, ANNOTATION_UINT_VALUE, event->event);
        protobuf_end(message, annotation);
    }
    if (event->stack) {
        protobuf_number(message, EVENT_SOURCE_LOCATION_IID, timeline_user_frame(event->stack)->place->id);
        protobuf_number(message, EVENT_CALLSTACK_IID, event->stack->id);
    }
    if (event->begins_flow)
        protobuf_fixed64(message, EVENT_FLOW_IDS, event->begins_flow);
    if (event->ends_flow)
        protobuf_fixed64(message, EVENT_TERMINATING_FLOW_IDS, event->ends_flow);
}

void perfetto_add_event(struct perfetto_packets *packets, const struct perfetto_event *event)
{
    struct protobuf *message = &packets->message;
    size_t packet = begin_packet(packets);
    uint32_t name = intern(packets, event);

    protobuf_number(message, PACKET_TIMESTAMP, event->nanos);
    size_t start = protobuf_begin(message, PACKET_TRACK_EVENT);

    protobuf_number(message, EVENT_TYPE, event->type);
    protobuf_number(message, EVENT_TRACK_UUID, event->track);
    if (name)
        protobuf_number(message, EVENT_NAME_IID, name);
    else if (event->name)
        put_text(message, EVENT_NAME, event->name);
    put_details(message, event);
    protobuf_end(message, start);
    end_packet(packets, packet);
}
