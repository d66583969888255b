/* Reads a series of zstd frames, each whole, so that nothing is given out before its checksum has passed. */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

struct frame_reader;

struct frame_source {
    /* For messages, in the plural: such as "records". */
    const char *contents;
    /* At the end, `length` becomes 0. */
    bool (*read)(void *context, void *buffer, size_t capacity, size_t *length, struct error *error);
    void *context;
};

struct frame_reader *frame_reader_new(struct frame_source source, struct error *error);
void frame_reader_free(struct frame_reader *reader);
bool frame_reader_is_at_end(struct frame_reader *reader, bool *is_at_end, struct error *error);

/* The bytes, of which there are at most LIMIT_BLOCK_BYTES, last until the next call. */
const uint8_t *frame_reader_next(struct frame_reader *reader, size_t *length, struct error *error);
