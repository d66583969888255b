#include "schedules/schedule.h"

#include "common/memory.h"
#include "schedules/archive.h"
#include "schedules/block.h"
#include "schedules/limits.h"
#include "schedules/manifest_yaml.h"

#include <stdlib.h>
#include <zstd.h>

enum {
    BUFFER_BYTES = 128 * 1024
};

struct schedule_reader {
    char *path;
    struct archive_reader *archive;
    struct manifest manifest;
    struct block_decoder *decoder;
    ZSTD_DCtx *decompressor;
    ZSTD_inBuffer compressed;
    /* The last record has been read, or damage was found. */
    bool has_stopped;
    uint8_t buffer[BUFFER_BYTES];
    uint8_t block[LIMIT_BLOCK_BYTES];
};

/* Of several things wrong, a newer version explains the most, and then a broken seal. */
static bool read_manifest(struct schedule_reader *reader, struct error *error)
{
    size_t length;
    char *text = archive_read_manifest(reader->archive, &length, error);
    if (!text)
        return false;

    uint64_t version;
    bool ok = manifest_from_yaml(text, length, &reader->manifest, &version, error) &&
              manifest_check(&reader->manifest, error);
    free(text);
    if (version > FORMAT_VERSION)
        return false;
    if (version == 0)
        return error_prefix(error, "not a schedule");
    return archive_check_seal(reader->archive, error) &&
           (ok || error_prefix(error, "the schedule is damaged"));
}

static bool prepare_records(struct schedule_reader *reader, struct error *error)
{
    reader->decoder = block_decoder_new(&reader->manifest);
    reader->compressed.src = reader->buffer;
    reader->decompressor = ZSTD_createDCtx();
    if (!reader->decompressor)
        return error_set(error, "out of memory for decompression");
    /* Or else a frame's header could ask for a window of 128 MB. */
    ZSTD_DCtx_setParameter(reader->decompressor, ZSTD_d_windowLogMax, __builtin_ctz(LIMIT_BLOCK_BYTES));
    return true;
}

struct schedule_reader *schedule_open(const char *path, struct error *error)
{
    struct schedule_reader *reader = memory_new(1, sizeof *reader);

    reader->path = memory_string(path);
    reader->archive = archive_open(path, error);
    if (reader->archive && read_manifest(reader, error) && prepare_records(reader, error))
        return reader;
    error_prefix(error, "%s", path);
    schedule_close(reader);
    return NULL;
}

void schedule_close(struct schedule_reader *reader)
{
    if (!reader)
        return;
    ZSTD_freeDCtx(reader->decompressor);
    block_decoder_free(reader->decoder);
    manifest_free(&reader->manifest);
    archive_close(reader->archive);
    free(reader->path);
    free(reader);
}

const struct manifest *schedule_manifest(const struct schedule_reader *reader)
{
    return &reader->manifest;
}

/* Leaves the buffer empty only at the end of the records. */
static bool refill(struct schedule_reader *reader, struct error *error)
{
    if (reader->compressed.pos < reader->compressed.size)
        return true;
    reader->compressed.pos = 0;
    return archive_read_records(reader->archive, reader->buffer, sizeof reader->buffer,
                                &reader->compressed.size, error);
}

/* Decompresses a whole frame, so that no record is given out before its checksum has passed. */
static bool read_block(struct schedule_reader *reader, struct error *error)
{
    ZSTD_outBuffer out = {.dst = reader->block, .size = sizeof reader->block};
    size_t pending;

    do {
        if (!refill(reader, error))
            return false;
        if (reader->compressed.size == 0)
            return error_set(error, "the records stop before their end");
        pending = ZSTD_decompressStream(reader->decompressor, &out, &reader->compressed);
        if (ZSTD_isError(pending))
            return error_set(error, "cannot decompress the records: %s", ZSTD_getErrorName(pending));
        if (pending && out.pos == out.size)
            return error_set(error, "a block of records is past the limit of %d bytes", LIMIT_BLOCK_BYTES);
    } while (pending);
    return block_load(reader->decoder, reader->block, out.pos, error);
}

static bool read_record(struct schedule_reader *reader, struct record *record, struct error *error)
{
    if (block_is_spent(reader->decoder) && !read_block(reader, error))
        return false;
    if (!block_decode(reader->decoder, record, error))
        return false;
    if (record->type != RECORD_SWITCH || record->next != THREAD_NONE)
        return true;

    reader->has_stopped = true;
    return refill(reader, error) &&
           (reader->compressed.size == 0 || error_set(error, "bytes follow the last record"));
}

bool schedule_next(struct schedule_reader *reader, struct record *record, struct error *error)
{
    if (reader->has_stopped)
        return error_set(error, "%s: there are no more records to read", reader->path);
    if (read_record(reader, record, error))
        return true;
    reader->has_stopped = true;
    return error_prefix(error, "%s: the schedule is damaged", reader->path);
}

bool schedule_check(const char *path, struct error *error)
{
    struct schedule_reader *reader = schedule_open(path, error);
    struct record record = {0};
    bool ok = reader;

    while (ok && !reader->has_stopped)
        ok = schedule_next(reader, &record, error);
    schedule_close(reader);
    return ok;
}
