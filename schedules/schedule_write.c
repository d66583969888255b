#include "schedules/schedule.h"

#include "common/memory.h"
#include "schedules/archive.h"
#include "schedules/block.h"
#include "schedules/manifest_yaml.h"

#include <stdlib.h>
#include <zstd.h>

enum {
    /* The user waits for this at the end of every recording, and higher levels gain little on columns. */
    COMPRESSION_LEVEL = 1,
    BUFFER_BYTES = 256 * 1024,
};

struct schedule_writer {
    char *path;
    struct archive_writer *archive;
    struct block_encoder *encoder;
    ZSTD_CCtx *compressor;
    /* Once a record is lost, the schedule must never be finished. */
    bool failed;
    uint8_t buffer[BUFFER_BYTES];
};

struct schedule_writer *schedule_create(const char *path, struct error *error)
{
    struct schedule_writer *writer = memory_new(1, sizeof *writer);

    writer->path = memory_string(path);
    writer->encoder = block_encoder_new();
    writer->compressor = ZSTD_createCCtx();
    if (writer->compressor)
        writer->archive = archive_create(path, error);
    else
        error_set(error, "out of memory for compression");
    if (!writer->archive) {
        error_prefix(error, "%s", path);
        schedule_abandon(writer);
        return NULL;
    }
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, true);
    return writer;
}

void schedule_abandon(struct schedule_writer *writer)
{
    if (!writer)
        return;
    archive_writer_free(writer->archive);
    block_encoder_free(writer->encoder);
    ZSTD_freeCCtx(writer->compressor);
    free(writer->path);
    free(writer);
}

static bool compress_part(struct schedule_writer *writer, const struct block_part *part,
                          ZSTD_EndDirective directive, struct error *error)
{
    ZSTD_inBuffer in = {.src = part->bytes, .size = part->length};
    size_t pending;

    do {
        ZSTD_outBuffer out = {.dst = writer->buffer, .size = sizeof writer->buffer};

        pending = ZSTD_compressStream2(writer->compressor, &out, &in, directive);
        if (ZSTD_isError(pending))
            return error_set(error, "cannot compress the records: %s", ZSTD_getErrorName(pending));
        if (!archive_write_records(writer->archive, writer->buffer, out.pos, error))
            return false;
    } while (pending);
    return true;
}

/* One block makes one frame. The flush after each column gives the next its own Huffman table. */
static bool write_block(struct schedule_writer *writer, struct error *error)
{
    struct block_part parts[BLOCK_PARTS];
    size_t length = 0;

    if (!block_take(writer->encoder, parts))
        return true;
    for (size_t i = 0; i < BLOCK_PARTS; i++)
        length += parts[i].length;
    ZSTD_CCtx_setPledgedSrcSize(writer->compressor, length);
    for (size_t i = 0; i < BLOCK_PARTS; i++)
        if (!compress_part(writer, &parts[i], i + 1 < BLOCK_PARTS ? ZSTD_e_flush : ZSTD_e_end, error))
            return false;
    return true;
}

static bool check_not_failed(const struct schedule_writer *writer, struct error *error)
{
    return !writer->failed || error_set(error, "an earlier record could not be written");
}

bool schedule_append(struct schedule_writer *writer, const struct record *record, struct error *error)
{
    if (check_not_failed(writer, error) && block_encode(writer->encoder, record, error) &&
        (!block_is_full(writer->encoder) || write_block(writer, error)))
        return true;
    writer->failed = true;
    return error_prefix(error, "%s", writer->path);
}

/* The caller's manifest as text, with the totals that the records give. */
static char *format_manifest(const struct schedule_writer *writer, const struct manifest *manifest,
                             size_t *length, struct error *error)
{
    struct manifest counted = *manifest;
    char *text = NULL;

    counted.threads = memory_new(manifest->thread_count, sizeof *counted.threads);
    for (size_t i = 0; i < manifest->thread_count; i++)
        counted.threads[i] = manifest->threads[i];
    if (block_encoder_count(writer->encoder, &counted, error) && manifest_check(&counted, error))
        text = manifest_to_yaml(&counted, length, error);
    free(counted.threads);
    return text;
}

bool schedule_finish(struct schedule_writer *writer, const struct manifest *manifest, struct error *error)
{
    size_t length;
    char *text = NULL;
    bool ok = check_not_failed(writer, error) && write_block(writer, error) &&
              (text = format_manifest(writer, manifest, &length, error)) &&
              archive_finish(writer->archive, text, length, error);

    if (!ok)
        error_prefix(error, "%s", writer->path);
    free(text);
    schedule_abandon(writer);
    return ok;
}
