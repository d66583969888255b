#include "schedules/block.h"

#include "common/memory.h"
#include "schedules/block_layout.h"
#include "schedules/limits.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* Enough that a frame's overhead is lost in it, and few enough that a block stays in the cache. */
    BLOCK_RECORDS = 1 << 16,
    /* A tag and three numbers. A switch's numbers are short enough to leave room for its check. */
    RECORD_MAX_BYTES = 1 + 3 * VARINT_MAX_BYTES,
    COLUMN_BYTES = BLOCK_RECORDS * VARINT_MAX_BYTES,
    HEADER_MAX_BYTES = (COLUMN_COUNT + 1) * VARINT_MAX_BYTES,
    /* A reading this close to a clock's last one, over a minute in nanoseconds, is of that clock. */
    CLOCK_RANGE_BITS = 37,
};
_Static_assert(HEADER_MAX_BYTES + BLOCK_RECORDS * RECORD_MAX_BYTES + COLUMN_BYTES <= LIMIT_BLOCK_BYTES,
               "a block must be readable");

struct block_encoder {
    uint8_t *ends[COLUMN_COUNT];
    uint32_t thread;
    site_id highest_site;
    uint64_t switches;
    uint64_t values;
    /* For each thread named so far, the count in its latest record. */
    uint64_t *events;
    size_t thread_count;
    size_t thread_capacity;
    /* The event that the current thread's latest value belongs to, counted from 1. */
    uint64_t valued_events;
    uint64_t clock_last_used[CLOCK_COUNT];
    struct value_history history;
    uint8_t header[HEADER_MAX_BYTES];
    uint8_t columns[COLUMN_COUNT][COLUMN_BYTES];
};

static void name_thread(struct block_encoder *encoder, uint32_t thread)
{
    if (thread < encoder->thread_count)
        return;
    encoder->thread_count = thread + 1;
    encoder->events =
        memory_grow(encoder->events, &encoder->thread_capacity, thread + 1, sizeof *encoder->events);
}

struct block_encoder *block_encoder_new(void)
{
    struct block_encoder *encoder = memory_new(1, sizeof *encoder);

    for (enum column column = 0; column < COLUMN_COUNT; column++)
        encoder->ends[column] = encoder->columns[column];
    encoder->thread = THREAD_MAIN;
    name_thread(encoder, THREAD_MAIN);
    return encoder;
}

void block_encoder_free(struct block_encoder *encoder)
{
    if (encoder)
        free(encoder->events);
    free(encoder);
}

static inline void put(struct block_encoder *encoder, enum column column, uint64_t number)
{
    encoder->ends[column] = varint_put(encoder->ends[column], number);
}

/* The clock that the value is a reading of, or else the one that has gone unused the longest. */
static unsigned choose_clock(const struct block_encoder *encoder, uint64_t value)
{
    unsigned stalest = 0;

    for (unsigned clock = 0; clock < CLOCK_COUNT; clock++) {
        if (encoder->clock_last_used[clock] &&
            zigzag(value - encoder->history.clocks[clock]) >> CLOCK_RANGE_BITS == 0)
            return clock;
        if (encoder->clock_last_used[clock] < encoder->clock_last_used[stalest])
            stalest = clock;
    }
    return stalest;
}

/* Returns the tag's detail. */
static unsigned encode_value(struct block_encoder *encoder, const struct record *record)
{
    struct value_history *history = &encoder->history;
    uint64_t value = (uint64_t)record->value;
    uint64_t step = zigzag(value - history->by_site[record->site % SITE_SLOTS]);

    encoder->values++;
    encoder->valued_events = record->events + 1;
    history->by_site[record->site % SITE_SLOTS] = value;

    if (record->bytes) {
        put(encoder, COLUMN_VALUES, zigzag(value));
        encoder->ends[COLUMN_PAYLOADS] = mempcpy(encoder->ends[COLUMN_PAYLOADS], record->bytes, value);
        return VALUE_PAYLOAD;
    }
    if (record->value != (int32_t)record->value) {
        unsigned clock = choose_clock(encoder, value);

        put(encoder, COLUMN_CLOCKS, zigzag(value - history->clocks[clock]));
        history->clocks[clock] = value;
        encoder->clock_last_used[clock] = encoder->values;
        return VALUE_CLOCK + clock;
    }

    bool is_short = zigzag(value) < VARINT_MORE;
    size_t slot = repeat_slot(value);
    if (!is_short && step < VARINT_MORE) {
        put(encoder, COLUMN_VALUES, step);
        return VALUE_STEP;
    }
    if (!is_short && history->repeats[slot] == value) {
        put(encoder, COLUMN_REPEATS, slot);
        return VALUE_REPEAT;
    }
    put(encoder, COLUMN_VALUES, zigzag(value));
    history->repeats[slot] = value;
    return VALUE_LITERAL;
}

/* Returns the tag's detail. */
static unsigned encode_switch(struct block_encoder *encoder, const struct record *record)
{
    if (record->has_check)
        encoder->ends[COLUMN_CHECKS] = varint_put_check(encoder->ends[COLUMN_CHECKS], record->check);
    if (record->next != THREAD_NONE) {
        put(encoder, COLUMN_THREADS, zigzag((uint64_t)record->next - record->thread));
        name_thread(encoder, record->next);
    }
    encoder->switches++;
    encoder->valued_events = 0;
    encoder->thread = record->next;
    return (record->has_check ? SWITCH_HAS_CHECK : 0) | (record->next == THREAD_NONE ? SWITCH_IS_LAST : 0);
}

static bool check_record(const struct block_encoder *encoder, const struct record *record,
                         struct error *error)
{
    if (encoder->thread == THREAD_NONE)
        return error_set(error, "a record follows the last one");
    if (record->thread != encoder->thread)
        return error_set(error, "a record of thread %u comes in the turn of thread %u", record->thread,
                         encoder->thread);
    if (record->events < encoder->events[record->thread] || record->events != progress_events(record->events))
        return error_set(error, "the events of thread %u go from %" PRIu64 " to %" PRIu64, record->thread,
                         encoder->events[record->thread], record->events);
    if (site_is_reserved(record->site))
        return error_set(error, "a record names site %u, which is reserved", record->site);
    if (record->bytes && (record->value < 1 || record->value > LIMIT_PAYLOAD_BYTES))
        return error_set(error, "a record has %" PRId64 " bytes of input", record->value);
    if (record->type == RECORD_VALUE)
        return true;
    if (record->type != RECORD_SWITCH)
        return error_set(error, "a record has the unknown type %u", record->type);
    if (record->events < encoder->valued_events)
        return error_set(error, "thread %u ends its turn before the event that its last value is for",
                         record->thread);
    if (record->next != THREAD_NONE && record->next >= LIMIT_THREADS)
        return error_set(error, "thread %u is past the limit of %d threads", record->next, LIMIT_THREADS);
    return true;
}

bool block_encode(struct block_encoder *encoder, const struct record *record, struct error *error)
{
    if (!check_record(encoder, record, error))
        return false;

    put(encoder, COLUMN_EVENTS, record->events - encoder->events[record->thread]);
    encoder->events[record->thread] = record->events;
    put(encoder, COLUMN_SITES, record->site);
    if (record->site > encoder->highest_site)
        encoder->highest_site = record->site;

    unsigned detail =
        record->type == RECORD_VALUE ? encode_value(encoder, record) : encode_switch(encoder, record);
    put(encoder, COLUMN_TAGS, detail << TAG_TYPE_BITS | record->type);
    return true;
}

static size_t column_length(const struct block_encoder *encoder, enum column column)
{
    return (size_t)(encoder->ends[column] - encoder->columns[column]);
}

bool block_is_full(const struct block_encoder *encoder)
{
    return column_length(encoder, COLUMN_TAGS) >= BLOCK_RECORDS ||
           column_length(encoder, COLUMN_PAYLOADS) > COLUMN_BYTES - LIMIT_PAYLOAD_BYTES;
}

bool block_take(struct block_encoder *encoder, struct block_part parts[BLOCK_PARTS])
{
    if (column_length(encoder, COLUMN_TAGS) == 0)
        return false;

    uint8_t *header_end = varint_put(encoder->header, COLUMN_COUNT);
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        parts[1 + column] = (struct block_part){encoder->columns[column], column_length(encoder, column)};
        header_end = varint_put(header_end, column_length(encoder, column));
        encoder->ends[column] = encoder->columns[column];
    }
    parts[0] = (struct block_part){encoder->header, (size_t)(header_end - encoder->header)};
    return true;
}

bool block_encoder_count(const struct block_encoder *encoder, struct manifest *manifest, struct error *error)
{
    if (encoder->thread != THREAD_NONE)
        return error_set(error, "the records do not end with a switch to no thread");
    if (encoder->thread_count > manifest->thread_count)
        return error_set(error, "a record names thread %zu, which the manifest lacks",
                         encoder->thread_count - 1);
    if (encoder->highest_site >= SITE_FIRST_REWRITTEN && encoder->highest_site >= manifest->site_count)
        return error_set(error, "a record names site %u, which the manifest lacks", encoder->highest_site);

    manifest->switches = encoder->switches;
    manifest->values = encoder->values;
    manifest->events = 0;
    for (size_t i = 0; i < manifest->thread_count; i++) {
        manifest->threads[i].events = i < encoder->thread_count ? encoder->events[i] : 0;
        manifest->events += manifest->threads[i].events;
    }
    return true;
}
