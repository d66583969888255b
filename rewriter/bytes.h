/*
 * Big-endian bytes in and out. Every read of a class file goes through the reader.
 *
 * A read past the end yields zeroes and marks the reader as failed, so a parser can read a whole
 * structure and check once.
 */
#pragma once

#include "rewriter/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct span {
    const uint8_t *bytes;
    size_t size;
};

struct reader {
    const uint8_t *next;
    size_t left;
    bool failed;
};

static inline struct reader reader_of(struct span span)
{
    return (struct reader){span.bytes, span.size, false};
}

/* The span is empty if the bytes are not all there. */
static inline struct span reader_take(struct reader *reader, size_t size)
{
    struct span span = {reader->next, 0};

    if (__builtin_expect(size > reader->left, 0)) {
        reader->failed = true;
        reader->left = 0;
    } else if (size) {
        span.size = size;
        reader->next += size;
        reader->left -= size;
    }
    return span;
}

static inline uint8_t reader_u1(struct reader *reader)
{
    struct span span = reader_take(reader, 1);
    return span.size ? span.bytes[0] : 0;
}

static inline uint16_t reader_u2(struct reader *reader)
{
    struct span span = reader_take(reader, 2);
    return span.size ? (uint16_t)(span.bytes[0] << 8 | span.bytes[1]) : 0;
}

static inline uint32_t reader_u4(struct reader *reader)
{
    uint32_t high = reader_u2(reader);
    return high << 16 | reader_u2(reader);
}

/* What has been read since `next` had the value `start`. */
static inline struct span reader_since(const struct reader *reader, const uint8_t *start)
{
    return (struct span){start, (size_t)(reader->next - start)};
}

/* True if everything was there, and nothing more. */
static inline bool reader_finished(const struct reader *reader)
{
    return !reader->failed && !reader->left;
}

/* It grows inside an arena, so a span of what it holds stays valid when more is written. */
struct writer {
    struct arena *arena;
    uint8_t *bytes;
    size_t size;
    size_t capacity;
};

enum {
    WRITER_FIRST_CAPACITY = 256
};

static inline uint8_t *writer_extend(struct writer *writer, size_t size)
{
    if (__builtin_expect(!writer->bytes || size > writer->capacity - writer->size, 0)) {
        writer->capacity = writer->size * 2 + size + WRITER_FIRST_CAPACITY;
        uint8_t *grown = arena_take(writer->arena, writer->capacity);
        if (writer->bytes)
            memcpy(grown, writer->bytes, writer->size);
        writer->bytes = grown;
    }
    writer->size += size;
    return writer->bytes + writer->size - size;
}

static inline void writer_span(struct writer *writer, struct span span)
{
    if (span.size)
        memcpy(writer_extend(writer, span.size), span.bytes, span.size);
}

static inline void writer_u1(struct writer *writer, uint32_t value)
{
    *writer_extend(writer, 1) = (uint8_t)value;
}

/* Fills in a count that was not known when its place was written. */
static inline void writer_patch_u2(struct writer *writer, size_t offset, uint32_t value)
{
    writer->bytes[offset] = (uint8_t)(value >> 8);
    writer->bytes[offset + 1] = (uint8_t)value;
}

static inline void writer_u2(struct writer *writer, uint32_t value)
{
    writer_extend(writer, 2);
    writer_patch_u2(writer, writer->size - 2, value);
}

static inline void writer_u4(struct writer *writer, uint32_t value)
{
    writer_u2(writer, value >> 16);
    writer_u2(writer, value);
}

/* What has been written from `offset` on. */
static inline struct span writer_since(const struct writer *writer, size_t offset)
{
    if (offset == writer->size)
        return (struct span){0};
    return (struct span){writer->bytes + offset, writer->size - offset};
}
