/*
 * A plan as bytes: a header, the turns, then the wake-ups, as little-endian numbers of fixed width. One
 * description of each record serves for both directions, so the two cannot disagree.
 */
#include "explorer/plan.h"

#include "common/memory.h"

#include <limits.h>

enum {
    FORMAT_VERSION = 1
};

/* Reads from `input` if `reading`, and otherwise appends to `output`. */
struct codec {
    bool reading;
    const uint8_t *input;
    uint8_t *output;
    size_t size;
    size_t offset;
    bool damaged;
};

/* Writes `value` and returns it, or returns what it reads: 0 if that is missing or above `most`. */
static uint64_t transfer(struct codec *codec, uint64_t value, uint64_t most)
{
    size_t width = most > UINT32_MAX ? sizeof(uint64_t) : most > UINT8_MAX ? sizeof(uint32_t) : 1;

    if (!codec->reading) {
        codec->output = memory_grow(codec->output, &codec->size, codec->offset + width, 1);
        for (size_t i = 0; i < width; i++)
            codec->output[codec->offset++] = value >> CHAR_BIT * i;
        return value;
    }

    value = 0;
    codec->damaged |= codec->size - codec->offset < width;
    for (size_t i = 0; i < width && !codec->damaged; i++)
        value |= (uint64_t)codec->input[codec->offset++] << CHAR_BIT * i;
    codec->damaged |= value > most;
    return codec->damaged ? 0 : value;
}

static struct place transfer_place(struct codec *codec, struct place place)
{
    place.site = transfer(codec, place.site, UINT32_MAX);
    place.visits = transfer(codec, place.visits, UINT32_MAX);
    return place;
}

static struct turn transfer_turn(struct codec *codec, struct turn turn)
{
    turn.thread_key = transfer(codec, turn.thread_key, UINT64_MAX);
    turn.start = transfer(codec, turn.start, TURN_WAKES_SPURIOUSLY);
    turn.end = transfer(codec, turn.end, TURN_UNTIL_END);
    turn.place = transfer_place(codec, turn.place);
    turn.steps = transfer(codec, turn.steps, UINT32_MAX);
    turn.idle_steps = transfer(codec, turn.idle_steps, UINT32_MAX);
    return turn;
}

static struct wakeup transfer_wakeup(struct codec *codec, struct wakeup wakeup)
{
    wakeup.thread_key = transfer(codec, wakeup.thread_key, UINT64_MAX);
    wakeup.place = transfer_place(codec, wakeup.place);
    wakeup.waiter_key = transfer(codec, wakeup.waiter_key, UINT64_MAX);
    return wakeup;
}

struct header {
    uint8_t version;
    bool truncated;
    size_t turn_count;
    size_t wakeup_count;
};

static struct header transfer_header(struct codec *codec, struct header header)
{
    header.version = transfer(codec, header.version, UINT8_MAX);
    header.truncated = transfer(codec, header.truncated, true);
    header.turn_count = transfer(codec, header.turn_count, PLAN_MAX_ITEMS);
    header.wakeup_count = transfer(codec, header.wakeup_count, PLAN_MAX_ITEMS);
    return header;
}

uint8_t *plan_encode(const struct plan *plan, size_t *size)
{
    struct codec codec = {.reading = false};

    transfer_header(&codec,
                    (struct header){FORMAT_VERSION, plan->truncated, plan->turn_count, plan->wakeup_count});
    for (size_t i = 0; i < plan->turn_count; i++)
        transfer_turn(&codec, plan->turns[i]);
    for (size_t i = 0; i < plan->wakeup_count; i++)
        transfer_wakeup(&codec, plan->wakeups[i]);
    *size = codec.offset;
    return codec.output;
}

bool plan_decode(struct plan *plan, const uint8_t *bytes, size_t size, struct error *error)
{
    struct codec codec = {.reading = true, .input = bytes, .size = size};
    struct header header = transfer_header(&codec, (struct header){0});

    plan_clear(plan);
    if (size > 0 && header.version != FORMAT_VERSION)
        return error_set(error, "the plan has format %u, and this reweave reads only format %d",
                         header.version, FORMAT_VERSION);

    for (size_t i = 0; i < header.turn_count && !codec.damaged; i++)
        plan_add_turn(plan, transfer_turn(&codec, (struct turn){0}));
    for (size_t i = 0; i < header.wakeup_count && !codec.damaged; i++)
        plan_add_wakeup(plan, transfer_wakeup(&codec, (struct wakeup){0}));
    if (codec.damaged || codec.offset != size) {
        plan_free(plan);
        return error_set(error, "the plan is damaged near byte %zu of %zu", codec.offset, size);
    }
    plan->truncated = header.truncated;
    return true;
}
