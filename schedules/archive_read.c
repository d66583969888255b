#include "schedules/archive.h"

#include "common/input_file.h"
#include "common/memory.h"
#include "schedules/journal_layout.h"
#include "schedules/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#define ZIP_MAGIC "PK\3\4"

enum {
    SEAL_BYTES = sizeof SEAL_PREFIX - 1 + SEAL_DIGITS,
    /* A zip's first header is this long, and the first entry's name follows it. */
    ZIP_LOCAL_HEADER_BYTES = 30,
};

struct archive_reader {
    int fd;
    uint64_t size;
    bool begins_as_schedule;
    bool has_seal;
    char seal[SEAL_BYTES + 1];
    zip_t *zip;
    zip_file_t *stream;

    /* libzip reads through serve_zip(), which can cut it off. */
    uint64_t position;
    uint64_t allowance;
    zip_error_t problem;
};

static bool open_file(struct archive_reader *reader, const char *path, struct error *error)
{
    struct stat status;

    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    reader->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (reader->fd < 0 || fstat(reader->fd, &status) != 0)
        return error_set(error, "cannot open it: %s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, "not a schedule: it is %s",
                         S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
    reader->size = (uint64_t)status.st_size;
    return reader->size || error_set(error, "the file is empty, so it holds no schedule");
}

/* The two ends of a file tell a damaged schedule from something else, which libzip's errors do not. */
static bool recognise(struct archive_reader *reader, struct error *error)
{
    char start[ZIP_LOCAL_HEADER_BYTES + sizeof ARCHIVE_MANIFEST] = "";

    if (pread(reader->fd, start, sizeof start - 1, 0) < 0 ||
        (reader->size > SEAL_BYTES &&
         pread(reader->fd, reader->seal, SEAL_BYTES, (off_t)(reader->size - SEAL_BYTES)) < 0))
        return error_set(error, "cannot read it: %s", strerror(errno));
    reader->has_seal = memcmp(reader->seal, SEAL_PREFIX, strlen(SEAL_PREFIX)) == 0;

    if (memcmp(start, JOURNAL_MAGIC, sizeof JOURNAL_MAGIC) == 0)
        return error_set(error,
                         "not a schedule but the journal of one; name the .rws file that it belongs to");
    if (!reader->has_seal &&
        strncmp(start, ZIP_MAGIC, reader->size < strlen(ZIP_MAGIC) ? reader->size : strlen(ZIP_MAGIC)) != 0)
        return error_set(error, "not a schedule: it is not a zip file");
    reader->begins_as_schedule =
        reader->size < sizeof start || strcmp(start + ZIP_LOCAL_HEADER_BYTES, ARCHIVE_MANIFEST) == 0;
    return true;
}

static bool refuse_zip(const struct archive_reader *reader, const char *problem, struct error *error)
{
    if (reader->has_seal)
        return archive_check_seal(reader, error) && error_set(error, "the schedule is damaged: %s", problem);
    if (reader->begins_as_schedule)
        return error_set(error,
                         "the schedule is truncated or damaged: its end is missing; copy or record it again");
    return error_set(error, "not a schedule: %s", problem);
}

static zip_int64_t serve_bytes(struct archive_reader *reader, void *buffer, zip_uint64_t length)
{
    if (length > reader->allowance) {
        reader->allowance = 0;
        zip_error_set(&reader->problem, ZIP_ER_READ, EFBIG);
        return -1;
    }

    ssize_t count = TEMP_FAILURE_RETRY(pread(reader->fd, buffer, length, (off_t)reader->position));
    if (count < 0) {
        zip_error_set(&reader->problem, ZIP_ER_READ, errno);
        return -1;
    }
    reader->position += (uint64_t)count;
    reader->allowance -= (uint64_t)count;
    return count;
}

static zip_int64_t serve_zip(void *context, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
    struct archive_reader *reader = context;
    zip_stat_t *status = data;
    zip_int64_t position;

    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_READ:
        return serve_bytes(reader, data, length);
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)reader->position;
    case ZIP_SOURCE_SEEK:
        position =
            zip_source_seek_compute_offset(reader->position, reader->size, data, length, &reader->problem);
        if (position < 0)
            return -1;
        reader->position = (uint64_t)position;
        return 0;
    case ZIP_SOURCE_STAT:
        zip_stat_init(status);
        status->size = reader->size;
        status->valid = ZIP_STAT_SIZE;
        return sizeof *status;
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&reader->problem, data, length);
    default:
        return 0;
    }
}

/* libzip keeps a zip's whole table of contents in memory, so it may read only so much while opening. */
static bool open_zip(struct archive_reader *reader, struct error *error)
{
    zip_error_t problem;

    zip_error_init(&problem);
    reader->allowance = LIMIT_ZIP_CONTENTS_BYTES;
    zip_source_t *source = zip_source_function_create(serve_zip, reader, &problem);
    reader->zip = source ? zip_open_from_source(source, ZIP_RDONLY, &problem) : NULL;
    if (!reader->zip) {
        zip_source_free(source);
        if (reader->allowance == 0)
            error_set(error, "not a schedule: the zip's table of contents is past the limit of %d bytes",
                      LIMIT_ZIP_CONTENTS_BYTES);
        else
            refuse_zip(reader, zip_error_strerror(&problem), error);
    }
    reader->allowance = UINT64_MAX;
    zip_error_fini(&problem);
    return reader->zip;
}

/* reweave unpacks no entry to a file, but whoever is handed the schedule next might. */
static bool check_names(const struct archive_reader *reader, struct error *error)
{
    for (zip_int64_t i = zip_get_num_entries(reader->zip, 0); i-- > 0;) {
        const char *name = zip_get_name(reader->zip, i, ZIP_FL_ENC_RAW);

        if (name && input_file_leads_outside(name))
            return refuse_zip(reader, "the name of an entry leads outside the zip", error);
    }
    return true;
}

struct archive_reader *archive_open(const char *path, struct error *error)
{
    struct archive_reader *reader = memory_new(1, sizeof *reader);

    zip_error_init(&reader->problem);
    if (open_file(reader, path, error) && recognise(reader, error) && open_zip(reader, error) &&
        check_names(reader, error))
        return reader;
    archive_close(reader);
    return NULL;
}

void archive_close(struct archive_reader *reader)
{
    if (!reader)
        return;
    if (reader->stream)
        zip_fclose(reader->stream);
    if (reader->zip)
        zip_discard(reader->zip);
    if (reader->fd >= 0)
        close(reader->fd);
    free(reader);
}

bool archive_check_seal(const struct archive_reader *reader, struct error *error)
{
    char digits[SEAL_DIGITS + 1];

    if (!reader->has_seal)
        return error_set(error,
                         "the schedule is damaged or was repacked: the checksum at its end is missing");
    if (!archive_seal(reader->fd, reader->size - SEAL_DIGITS, digits))
        return error_set(error, "cannot read it: %s", strerror(errno));
    if (strcmp(digits, reader->seal + strlen(SEAL_PREFIX)) != 0)
        return error_set(error,
                         "the schedule is damaged: its checksum does not match; copy or record it again");
    return true;
}

/* Reads one byte too many, since libzip checks an entry's CRC only on reaching its end. */
static bool unpack(struct archive_reader *reader, const zip_stat_t *entry, const char *title, char *text,
                   struct error *error)
{
    zip_file_t *file = zip_fopen_index(reader->zip, entry->index, 0);
    if (!file)
        return error_set(error, "the schedule is damaged: cannot unpack its %s: %s", title,
                         zip_strerror(reader->zip));

    char extra;
    bool ok =
        zip_fread(file, text, entry->size) == (zip_int64_t)entry->size && zip_fread(file, &extra, 1) == 0;
    zip_fclose(file);
    return ok ||
           error_set(error, "the schedule is damaged: its %s does not match its size and checksum", title);
}

static char *read_entry(struct archive_reader *reader, const zip_stat_t *entry, const char *title,
                        size_t limit, size_t *length, struct error *error)
{
    if (entry->size > limit) {
        error_set(error, "the schedule is damaged: its %s is past the limit of %zu bytes", title, limit);
        return NULL;
    }

    char *text = memory_new(entry->size + 1, 1);
    if (!unpack(reader, entry, title, text, error)) {
        free(text);
        return NULL;
    }
    *length = entry->size;
    return text;
}

char *archive_read_manifest(struct archive_reader *reader, size_t *length, struct error *error)
{
    zip_stat_t entry;

    if (zip_stat(reader->zip, ARCHIVE_MANIFEST, 0, &entry) != 0) {
        refuse_zip(reader, "the zip holds no " ARCHIVE_MANIFEST, error);
        return NULL;
    }
    return read_entry(reader, &entry, "manifest", LIMIT_MANIFEST_BYTES, length, error);
}

bool archive_has_entry(const struct archive_reader *reader, const char *name)
{
    return zip_name_locate(reader->zip, name, 0) >= 0;
}

char *archive_read_entry(struct archive_reader *reader, const char *name, size_t limit, size_t *length,
                         struct error *error)
{
    zip_stat_t entry;

    if (zip_stat(reader->zip, name, 0, &entry) != 0) {
        error_set(error, "the zip holds no %s", name);
        return NULL;
    }
    return read_entry(reader, &entry, name, limit, length, error);
}

static bool read_stream(void *context, void *buffer, size_t capacity, size_t *length, struct error *error)
{
    zip_int64_t count = zip_fread(context, buffer, capacity);

    if (count < 0)
        return error_set(error, "cannot unpack an entry: %s", zip_file_strerror(context));
    *length = (size_t)count;
    return true;
}

static bool open_stream(struct archive_reader *reader, const char *name, struct error *error)
{
    zip_stat_t entry;

    if (zip_stat(reader->zip, name, 0, &entry) != 0)
        return error_set(error, "the zip holds no %s", name);
    /* A second layer of compression could only serve to make a small file enormous. */
    if (entry.comp_method != ZIP_CM_STORE)
        return error_set(error, "the zip compresses %s again", name);
    reader->stream = zip_fopen_index(reader->zip, entry.index, 0);
    return reader->stream || error_set(error, "cannot unpack %s: %s", name, zip_strerror(reader->zip));
}

struct frame_reader *archive_open_frames(struct archive_reader *reader, const char *name,
                                         const char *contents, struct error *error)
{
    if (!open_stream(reader, name, error))
        return NULL;
    return frame_reader_new((struct frame_source){contents, read_stream, reader->stream}, error);
}
