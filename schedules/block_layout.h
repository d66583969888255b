/* What the encoder and the decoder of blocks must agree on. docs/format.md specifies it. */
#pragma once

#include "schedules/block.h"
#include "schedules/varint.h"

enum column {
    COLUMN_TAGS,
    COLUMN_EVENTS,
    COLUMN_SITES,
    COLUMN_THREADS,
    COLUMN_CHECKS,
    COLUMN_VALUES,
    COLUMN_REPEATS,
    COLUMN_CLOCKS,
    COLUMN_PAYLOADS,
    COLUMN_COUNT
};
_Static_assert(BLOCK_PARTS == COLUMN_COUNT + 1, "a block is a header and its columns");

/* A tag holds the record's type in its low bits, and above them a detail that depends on the type. */
enum {
    TAG_TYPE_BITS = 3,
    TAG_TYPE_MASK = (1 << TAG_TYPE_BITS) - 1,
};

enum switch_detail {
    SWITCH_HAS_CHECK = 1 << 0,
    SWITCH_IS_LAST = 1 << 1,
};

enum value_detail {
    VALUE_LITERAL,
    VALUE_STEP,
    VALUE_REPEAT,
    /* Plus the number of the clock. */
    VALUE_CLOCK,
};

enum {
    /* A JVM has three: nanoTime, currentTimeMillis and Instant.now. The fourth takes stray hashes. */
    CLOCK_COUNT = 4,
    /* The detail that follows those of the clocks. */
    VALUE_PAYLOAD = VALUE_CLOCK + CLOCK_COUNT,
    SITE_SLOTS = 256,
    /* The most that a varint of two bytes can index. */
    REPEAT_SLOT_BITS = 2 * VARINT_BITS,
    REPEAT_SLOTS = 1 << REPEAT_SLOT_BITS,
};

/* The earlier values that a new one may be coded against. All start at zero. */
struct value_history {
    uint64_t clocks[CLOCK_COUNT];
    uint64_t by_site[SITE_SLOTS];
    uint64_t repeats[REPEAT_SLOTS];
};

/* Fibonacci hashing: the multiplier is 2^64 over the golden ratio. */
static inline size_t repeat_slot(uint64_t value)
{
    return value * UINT64_C(0x9e3779b97f4a7c15) >> (64 - REPEAT_SLOT_BITS);
}

/* Built-in numbers that no kind has are reserved. */
static inline bool site_is_reserved(uint64_t site)
{
    return site >= SITE_KIND_COUNT && site < SITE_FIRST_REWRITTEN;
}
