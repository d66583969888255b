#include "schedules/frames.h"

#include "common/memory.h"
#include "schedules/limits.h"

#include <stdlib.h>
#include <zstd.h>

enum {
    BUFFER_BYTES = 128 * 1024
};

struct frame_reader {
    struct frame_source source;
    ZSTD_DCtx *decompressor;
    ZSTD_inBuffer compressed;
    uint8_t buffer[BUFFER_BYTES];
    uint8_t block[LIMIT_BLOCK_BYTES];
};

struct frame_reader *frame_reader_new(struct frame_source source, struct error *error)
{
    ZSTD_DCtx *decompressor = ZSTD_createDCtx();

    if (!decompressor) {
        error_set(error, "out of memory for decompression");
        return NULL;
    }
    /* Or else a frame's header could ask for a window of 128 MB. */
    ZSTD_DCtx_setParameter(decompressor, ZSTD_d_windowLogMax, __builtin_ctz(LIMIT_BLOCK_BYTES));

    struct frame_reader *reader = memory_new(1, sizeof *reader);
    reader->source = source;
    reader->decompressor = decompressor;
    reader->compressed.src = reader->buffer;
    return reader;
}

void frame_reader_free(struct frame_reader *reader)
{
    if (reader)
        ZSTD_freeDCtx(reader->decompressor);
    free(reader);
}

bool frame_reader_is_at_end(struct frame_reader *reader, bool *is_at_end, struct error *error)
{
    ZSTD_inBuffer *compressed = &reader->compressed;

    if (compressed->pos == compressed->size) {
        compressed->pos = compressed->size = 0;
        if (!reader->source.read(reader->source.context, reader->buffer, sizeof reader->buffer,
                                 &compressed->size, error))
            return false;
    }
    *is_at_end = compressed->size == 0;
    return true;
}

static bool decompress(struct frame_reader *reader, ZSTD_outBuffer *out, struct error *error)
{
    const char *contents = reader->source.contents;
    size_t pending;
    bool is_at_end;

    do {
        if (!frame_reader_is_at_end(reader, &is_at_end, error))
            return false;
        if (is_at_end)
            return error_set(error, "the %s stop before their end", contents);
        pending = ZSTD_decompressStream(reader->decompressor, out, &reader->compressed);
        if (ZSTD_isError(pending))
            return error_set(error, "cannot decompress the %s: %s", contents, ZSTD_getErrorName(pending));
        if (pending && out->pos == out->size)
            return error_set(error, "a block of %s is past the limit of %d bytes", contents,
                             LIMIT_BLOCK_BYTES);
    } while (pending);
    return true;
}

const uint8_t *frame_reader_next(struct frame_reader *reader, size_t *length, struct error *error)
{
    ZSTD_outBuffer out = {.dst = reader->block, .size = sizeof reader->block};

    if (!decompress(reader, &out, error))
        return NULL;
    *length = out.pos;
    return reader->block;
}
