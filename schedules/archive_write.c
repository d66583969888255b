/*
 * libzip pulls an entry's bytes when the zip is closed, whereas records are pushed as they come. So
 * they wait, already compressed, in a nameless file beside the schedule.
 */
#include "schedules/archive.h"

#include "common/file_limit.h"
#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

enum {
    /* Higher levels take several times as long to save a tenth of a small part of the file. */
    MANIFEST_DEFLATE_LEVEL = 1,
    /* More than the headers of two entries, the seal, and what deflate can add to text. */
    ZIP_OVERHEAD_BYTES = 1024,
};

struct archive_writer {
    char *path;
    char *directory;
    FILE *records;
    uint64_t record_bytes;
};

static bool fail(struct error *error)
{
    return error_set(error, "cannot write the schedule: %s", strerror(errno));
}

/* Renaming replaces whatever has the name, so a link is followed, and /dev/null is left alone. */
static char *resolve_path(const char *path, struct error *error)
{
    struct stat status;

    if (stat(path, &status) != 0) {
        if (errno == ENOENT && *path)
            return memory_string(path);
        fail(error);
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        error_set(error, "cannot write the schedule there: it is not a regular file");
        return NULL;
    }

    char *resolved = realpath(path, NULL);
    if (!resolved)
        fail(error);
    return resolved;
}

static char *directory_of(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? memory_format("%.*s", (int)(slash + 1 - path), path) : memory_string("./");
}

/* The file has mode 0600. The caller frees the path, even after a failure. */
static int create_temporary(const struct archive_writer *writer, char **path)
{
    *path = memory_format("%s.reweave-XXXXXX", writer->directory);
    return mkostemp(*path, O_CLOEXEC);
}

static bool create_spool(struct archive_writer *writer, struct error *error)
{
    char *path;
    int fd = create_temporary(writer, &path);
    bool ok = (fd >= 0 && unlink(path) == 0 && (writer->records = fdopen(fd, "w+"))) || fail(error);

    if (!ok && fd >= 0)
        close(fd);
    free(path);
    return ok;
}

struct archive_writer *archive_create(const char *path, struct error *error)
{
    struct archive_writer *writer = memory_new(1, sizeof *writer);

    writer->path = resolve_path(path, error);
    if (writer->path) {
        writer->directory = directory_of(writer->path);
        if (create_spool(writer, error))
            return writer;
    }
    archive_writer_free(writer);
    return NULL;
}

void archive_writer_free(struct archive_writer *writer)
{
    if (!writer)
        return;
    if (writer->records)
        fclose(writer->records);
    free(writer->directory);
    free(writer->path);
    free(writer);
}

bool archive_write_records(struct archive_writer *writer, const void *bytes, size_t length,
                           struct error *error)
{
    writer->record_bytes += length;
    return (file_limit_allows(writer->record_bytes) && fwrite(bytes, 1, length, writer->records) == length) ||
           fail(error);
}

/* Takes over the source. */
static bool add_entry(zip_t *zip, const char *name, zip_source_t *source, zip_int32_t method,
                      zip_uint32_t level)
{
    /* Unix keeps a file's mode in the upper half of its attributes. */
    const zip_uint32_t attributes = (zip_uint32_t)(S_IFREG | S_IRUSR | S_IWUSR) << 16;
    zip_int64_t index = source ? zip_file_add(zip, name, source, ZIP_FL_OVERWRITE) : -1;

    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    return zip_set_file_compression(zip, (zip_uint64_t)index, method, level) == 0 &&
           zip_file_set_external_attributes(zip, (zip_uint64_t)index, 0, ZIP_OPSYS_UNIX, attributes) == 0;
}

static bool add_records(struct archive_writer *writer, zip_t *zip)
{
    zip_source_t *source = zip_source_filep(zip, writer->records, 0, (zip_int64_t)writer->record_bytes);

    if (source)
        writer->records = NULL;
    return add_entry(zip, ARCHIVE_RECORDS, source, ZIP_CM_STORE, 0);
}

static bool abandon_zip(zip_t *zip, struct error *error)
{
    error_set(error, "cannot write the schedule: %s", zip_strerror(zip));
    zip_discard(zip);
    return false;
}

/* libzip replaces the file at `path` by one of its own making, which has the same mode. */
static bool write_zip(struct archive_writer *writer, const char *path, const char *manifest, size_t length,
                      struct error *error)
{
    static const char blank_seal[] = SEAL_PREFIX "0000000000000000";

    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    if (!zip)
        return fail(error);
    if (add_entry(zip, ARCHIVE_MANIFEST, zip_source_buffer(zip, manifest, length, false), ZIP_CM_DEFLATE,
                  MANIFEST_DEFLATE_LEVEL) &&
        add_records(writer, zip) && zip_set_archive_comment(zip, blank_seal, sizeof blank_seal - 1) == 0 &&
        zip_close(zip) == 0)
        return true;
    return abandon_zip(zip, error);
}

static bool seal_and_sync(const char *path, struct error *error)
{
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (fd < 0)
        return fail(error);

    char digits[SEAL_DIGITS + 1];
    off_t length = lseek(fd, -SEAL_DIGITS, SEEK_END);
    bool ok = (length >= 0 && archive_seal(fd, (uint64_t)length, digits) &&
               write(fd, digits, SEAL_DIGITS) == SEAL_DIGITS && fsync(fd) == 0) ||
              fail(error);
    close(fd);
    return ok;
}

/* Makes the new name last. Some file systems cannot, and the schedule is no worse for that. */
static void sync_directory(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

/* Seals the temporary file if it was written, and gives it the schedule's name. Frees `temporary`. */
static bool put_in_place(const struct archive_writer *writer, char *temporary, int fd, bool is_written,
                         struct error *error)
{
    bool ok = is_written && seal_and_sync(temporary, error) &&
              (rename(temporary, writer->path) == 0 || fail(error));

    if (ok)
        sync_directory(writer->directory);
    else if (fd >= 0)
        unlink(temporary);
    if (fd >= 0)
        close(fd);
    free(temporary);
    return ok;
}

bool archive_finish(struct archive_writer *writer, const char *manifest, size_t length, struct error *error)
{
    if (fflush(writer->records) != 0 || fseek(writer->records, 0, SEEK_SET) != 0 ||
        !file_limit_allows(writer->record_bytes + length + ZIP_OVERHEAD_BYTES))
        return fail(error);

    char *temporary;
    int fd = create_temporary(writer, &temporary);
    bool is_written = (fd >= 0 || fail(error)) && write_zip(writer, temporary, manifest, length, error);
    return put_in_place(writer, temporary, fd, is_written, error);
}

/* `more` is how much the copy is to grow. */
static bool copy_file(const char *path, int copy, size_t more, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    bool ok = fd >= 0 && fstat(fd, &status) == 0 && fchmod(copy, status.st_mode & ACCESSPERMS) == 0 &&
              file_limit_allows((uint64_t)status.st_size + more + ZIP_OVERHEAD_BYTES);

    for (off_t done = 0; ok && done < status.st_size;)
        ok = sendfile(copy, fd, &done, (size_t)(status.st_size - done)) > 0;
    if (!ok)
        fail(error);
    if (fd >= 0)
        close(fd);
    return ok;
}

/* libzip keeps the comment, so the old seal is there to be overwritten. */
static bool amend_zip(const char *path, const char *name, const void *bytes, size_t length,
                      struct error *error)
{
    zip_t *zip = zip_open(path, 0, NULL);

    if (!zip)
        return fail(error);
    return (add_entry(zip, name, zip_source_buffer(zip, bytes, length, false), ZIP_CM_STORE, 0) &&
            zip_close(zip) == 0) ||
           abandon_zip(zip, error);
}

bool archive_amend(const char *path, const char *name, const void *bytes, size_t length, struct error *error)
{
    struct archive_writer *writer = archive_create(path, error);
    if (!writer)
        return false;

    char *temporary;
    int fd = create_temporary(writer, &temporary);
    bool is_written = (fd >= 0 || fail(error)) && copy_file(writer->path, fd, length, error) &&
                      amend_zip(temporary, name, bytes, length, error);
    bool ok = put_in_place(writer, temporary, fd, is_written, error);
    archive_writer_free(writer);
    return ok;
}
