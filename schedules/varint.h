/*
 * The byte coding that record blocks and the journal share: unsigned LEB128 numbers, with signed ones
 * zigzagged first, and the bounds-checked reader through which both are decoded.
 *
 * A read past the end gives zero and marks the reader as failed, so a decoder reads a whole entry and
 * then checks once. Everything is inline because it runs several times for each record. Most
 * numbers take one byte or two, in no pattern that a processor could predict, so those take no branch.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    VARINT_BITS = 7,
    VARINT_MORE = 1 << VARINT_BITS,
    VARINT_MAX_BYTES = 10,
    /* A check is a hash, which a varint would only lengthen. */
    CHECK_BYTES = 3,
};

static inline uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t unzigzag(uint64_t number)
{
    return number >> 1 ^ -(number & 1);
}

/* The put functions return the end of what they wrote. The caller has made room for the longest. */
static inline uint8_t *varint_put(uint8_t *out, uint64_t number)
{
    if (__builtin_expect(number < VARINT_MORE * VARINT_MORE, true)) {
        unsigned is_long = number >= VARINT_MORE;

        out[0] = (uint8_t)(number | is_long << VARINT_BITS);
        out[1] = (uint8_t)(number >> VARINT_BITS);
        return out + 1 + is_long;
    }
    for (; number >= VARINT_MORE; number >>= VARINT_BITS)
        *out++ = (uint8_t)(number | VARINT_MORE);
    *out++ = (uint8_t)number;
    return out;
}

static inline uint8_t *varint_put_check(uint8_t *out, uint32_t check)
{
    out[0] = (uint8_t)check;
    out[1] = (uint8_t)(check >> 8);
    out[2] = (uint8_t)(check >> 16);
    return out + CHECK_BYTES;
}

struct varint_reader {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

static inline size_t varint_left(const struct varint_reader *reader)
{
    return (size_t)(reader->end - reader->at);
}

static inline uint64_t varint_get(struct varint_reader *reader)
{
    const uint8_t *at = reader->at;
    uint64_t number = 0;

    if (__builtin_expect(varint_left(reader) >= 2 && (at[0] & at[1]) < VARINT_MORE, true)) {
        uint64_t is_long = at[0] >> VARINT_BITS;

        reader->at = at + 1 + is_long;
        return (at[0] & (VARINT_MORE - 1)) | ((uint64_t)at[1] << VARINT_BITS & -is_long);
    }
    for (unsigned shift = 0; at != reader->end && shift < 64; shift += VARINT_BITS) {
        uint64_t byte = *at++;

        number |= (byte & (VARINT_MORE - 1)) << shift;
        if (byte < VARINT_MORE) {
            reader->at = at;
            return number;
        }
    }
    reader->failed = true;
    return 0;
}

static inline uint32_t varint_get32(struct varint_reader *reader)
{
    uint64_t number = varint_get(reader);

    if (number <= UINT32_MAX)
        return (uint32_t)number;
    reader->failed = true;
    return 0;
}

/* Returns NULL if there are not that many. */
static inline const uint8_t *varint_get_bytes(struct varint_reader *reader, uint64_t count)
{
    if (count > varint_left(reader)) {
        reader->failed = true;
        return NULL;
    }
    reader->at += count;
    return reader->at - count;
}

static inline uint32_t varint_get_check(struct varint_reader *reader)
{
    const uint8_t *bytes = varint_get_bytes(reader, CHECK_BYTES);

    return bytes ? bytes[0] | bytes[1] << 8 | (uint32_t)bytes[2] << 16 : 0;
}

/* A string that ends in a zero byte, left where it is. */
static inline const char *varint_get_string(struct varint_reader *reader)
{
    const char *text = (const char *)reader->at;

    return varint_get_bytes(reader, strnlen(text, varint_left(reader)) + 1) ? text : "";
}
