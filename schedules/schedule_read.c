#include "schedules/schedule.h"

#include "common/memory.h"
#include "schedules/archive.h"
#include "schedules/block.h"
#include "schedules/frames.h"
#include "schedules/manifest_yaml.h"

#include <stdlib.h>

struct schedule_reader {
    char *path;
    struct archive_reader *archive;
    struct manifest manifest;
    struct block_decoder *decoder;
    struct frame_reader *frames;
    /* The last record has been read, or damage was found. */
    bool has_stopped;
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
    reader->frames = archive_open_frames(reader->archive, ARCHIVE_RECORDS, "records", error);
    return reader->frames || error_prefix(error, "the schedule is damaged");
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
    frame_reader_free(reader->frames);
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

static bool read_block(struct schedule_reader *reader, struct error *error)
{
    size_t length;
    const uint8_t *block = frame_reader_next(reader->frames, &length, error);

    return block && block_load(reader->decoder, block, length, error);
}

static bool read_record(struct schedule_reader *reader, struct record *record, struct error *error)
{
    if (block_is_spent(reader->decoder) && !read_block(reader, error))
        return false;
    if (!block_decode(reader->decoder, record, error))
        return false;
    if (record->type != RECORD_SWITCH || record->next != THREAD_NONE)
        return true;

    bool is_at_end;
    reader->has_stopped = true;
    return frame_reader_is_at_end(reader->frames, &is_at_end, error) &&
           (is_at_end || error_set(error, "bytes follow the last record"));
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
