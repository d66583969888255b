#include "schedules/block.h"

#include "common/memory.h"
#include "schedules/block_layout.h"
#include "schedules/limits.h"

#include <stdlib.h>

struct block_decoder {
    const struct manifest *manifest;
    struct varint_reader columns[COLUMN_COUNT];
    uint32_t thread;
    uint64_t switches;
    uint64_t values;
    /* For each thread, the count in its latest record. */
    uint64_t *events;
    /* The event that the current thread's latest value belongs to, counted from 1. */
    uint64_t valued_events;
    struct value_history history;
};

struct block_decoder *block_decoder_new(const struct manifest *manifest)
{
    struct block_decoder *decoder = memory_new(1, sizeof *decoder);

    decoder->manifest = manifest;
    decoder->thread = THREAD_MAIN;
    decoder->events = memory_new(manifest->thread_count, sizeof *decoder->events);
    return decoder;
}

void block_decoder_free(struct block_decoder *decoder)
{
    if (decoder)
        free(decoder->events);
    free(decoder);
}

bool block_is_spent(const struct block_decoder *decoder)
{
    return decoder->columns[COLUMN_TAGS].at == decoder->columns[COLUMN_TAGS].end;
}

bool block_load(struct block_decoder *decoder, const uint8_t *bytes, size_t length, struct error *error)
{
    struct varint_reader block = {.at = bytes, .end = bytes + length};
    uint64_t lengths[COLUMN_COUNT] = {0};

    /* A block may leave out the last columns, so files stay valid when a version adds one. */
    uint64_t count = varint_get(&block);
    if (count > COLUMN_COUNT)
        return error_set(error, "a block of records has unknown columns");
    for (enum column column = 0; column < count; column++)
        lengths[column] = varint_get(&block);

    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        decoder->columns[column].at = block.at;
        varint_get_bytes(&block, lengths[column]);
        decoder->columns[column].end = block.at;
    }
    if (block.failed || varint_left(&block) || block_is_spent(decoder))
        return error_set(error, "a block of records does not match its header");
    return true;
}

/* These two read on past a column's end, as zeros. The caller checks before it uses the record. */
static inline uint64_t get(struct block_decoder *decoder, enum column column, bool *failed)
{
    uint64_t number = varint_get(&decoder->columns[column]);

    *failed |= decoder->columns[column].failed;
    return number;
}

static inline uint32_t get_check(struct block_decoder *decoder, bool *failed)
{
    uint32_t check = varint_get_check(&decoder->columns[COLUMN_CHECKS]);

    *failed |= decoder->columns[COLUMN_CHECKS].failed;
    return check;
}

static bool refuse_coding(struct error *error)
{
    return error_set(error, "a record is wrongly coded");
}

static bool decode_value(struct block_decoder *decoder, uint64_t detail, struct record *record,
                         struct error *error)
{
    struct value_history *history = &decoder->history;
    uint64_t *previous = &history->by_site[record->site % SITE_SLOTS];
    bool failed = false;

    if (detail == VALUE_LITERAL) {
        *previous = unzigzag(get(decoder, COLUMN_VALUES, &failed));
        history->repeats[repeat_slot(*previous)] = *previous;
    } else if (detail == VALUE_STEP) {
        *previous += unzigzag(get(decoder, COLUMN_VALUES, &failed));
    } else if (detail == VALUE_REPEAT) {
        uint64_t slot = get(decoder, COLUMN_REPEATS, &failed);

        if (slot >= REPEAT_SLOTS)
            return refuse_coding(error);
        *previous = history->repeats[slot];
    } else if (detail < VALUE_CLOCK + CLOCK_COUNT) {
        history->clocks[detail - VALUE_CLOCK] += unzigzag(get(decoder, COLUMN_CLOCKS, &failed));
        *previous = history->clocks[detail - VALUE_CLOCK];
    } else if (detail == VALUE_PAYLOAD) {
        *previous = unzigzag(get(decoder, COLUMN_VALUES, &failed));
        record->bytes = varint_get_bytes(&decoder->columns[COLUMN_PAYLOADS], *previous);
        failed |= !record->bytes || *previous < 1 || *previous > LIMIT_PAYLOAD_BYTES;
    } else {
        failed = true;
    }
    if (failed)
        return refuse_coding(error);

    record->value = (int64_t)*previous;
    decoder->valued_events = record->events + 1;
    if (++decoder->values > decoder->manifest->values)
        return error_set(error, "there are more values than the manifest says");
    return true;
}

static bool check_totals(const struct block_decoder *decoder, struct error *error)
{
    const struct manifest *manifest = decoder->manifest;

    if (!block_is_spent(decoder))
        return error_set(error, "a record follows the last one");
    if (decoder->switches != manifest->switches || decoder->values != manifest->values)
        return error_set(error, "there are fewer records than the manifest says");
    for (size_t i = 0; i < manifest->thread_count; i++)
        if (decoder->events[i] != manifest->threads[i].events)
            return error_set(error, "thread %zu has fewer events than the manifest says", i);
    return true;
}

static bool decode_switch(struct block_decoder *decoder, uint64_t detail, struct record *record,
                          struct error *error)
{
    bool failed = detail & ~(uint64_t)(SWITCH_HAS_CHECK | SWITCH_IS_LAST);
    uint64_t next = THREAD_NONE;

    record->has_check = detail & SWITCH_HAS_CHECK;
    if (record->has_check)
        record->check = get_check(decoder, &failed);
    if (!(detail & SWITCH_IS_LAST)) {
        next = record->thread + unzigzag(get(decoder, COLUMN_THREADS, &failed));
        if (next >= decoder->manifest->thread_count)
            return error_set(error, "a switch goes to a thread that the manifest lacks");
    }
    if (failed)
        return refuse_coding(error);
    if (record->events < decoder->valued_events)
        return error_set(error, "thread %u ends its turn before the event that its last value is for",
                         record->thread);
    if (++decoder->switches > decoder->manifest->switches)
        return error_set(error, "there are more switches than the manifest says");

    decoder->valued_events = 0;
    decoder->thread = record->next = (uint32_t)next;
    return next != THREAD_NONE || check_totals(decoder, error);
}

static bool check_nothing_left(const struct block_decoder *decoder, struct error *error)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (varint_left(&decoder->columns[column]))
            return error_set(error, "a block holds bytes that belong to no record");
    return true;
}

bool block_decode(struct block_decoder *decoder, struct record *record, struct error *error)
{
    const struct manifest *manifest = decoder->manifest;
    uint32_t thread = decoder->thread;
    bool failed = false;

    uint64_t tag = get(decoder, COLUMN_TAGS, &failed);
    uint64_t new_events = get(decoder, COLUMN_EVENTS, &failed);
    uint64_t site = get(decoder, COLUMN_SITES, &failed);
    if (failed || thread == THREAD_NONE)
        return refuse_coding(error);
    /* Counts are stored as increases, so only an overflow could take one backwards. */
    if (new_events > manifest->threads[thread].events - decoder->events[thread])
        return error_set(error, "thread %u has more events than the manifest says", thread);
    if (site >= manifest->site_count || site_is_reserved(site))
        return error_set(error, "a record names a site that the manifest lacks");

    decoder->events[thread] += new_events;
    *record = (struct record){
        .type = (enum record_type)(tag & TAG_TYPE_MASK),
        .thread = thread,
        .events = decoder->events[thread],
        .site = (site_id)site,
    };

    bool ok;
    switch (record->type) {
    case RECORD_VALUE:
        ok = decode_value(decoder, tag >> TAG_TYPE_BITS, record, error);
        break;
    case RECORD_SWITCH:
        ok = decode_switch(decoder, tag >> TAG_TYPE_BITS, record, error);
        break;
    default:
        return error_set(error, "a record has an unknown type");
    }
    return ok && (!block_is_spent(decoder) || check_nothing_left(decoder, error));
}
