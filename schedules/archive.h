/*
 * The container of a schedule: a zip with two entries, perhaps some optional ones, and a seal.
 *
 * A zip's own checksums leave its headers out. So the zip's comment, which is the end of the file,
 * holds a hash of every byte before it. Opening checks that seal, at several gigabytes a second.
 *
 * Errors here give the cause; the caller names the file.
 */
#pragma once

#include "schedules/frames.h"

#include <stddef.h>
#include <stdint.h>

#define ARCHIVE_MANIFEST "manifest.yaml"
#define ARCHIVE_RECORDS "records.zst"
#define ARCHIVE_SPANS "kernel.zst"
#define ARCHIVE_TIMELINE "timeline.zst"
#define ARCHIVE_TIMINGS "timings.json"

/* The seal is this prefix and then the hash in hexadecimal. */
#define SEAL_PREFIX "reweave xxh64 "
enum {
    SEAL_DIGITS = 16
};

/* The digits that seal the first `length` bytes of a file. Sets errno if it fails. */
bool archive_seal(int fd, uint64_t length, char digits[SEAL_DIGITS + 1]);

struct archive_reader;

/* Opens the zip. It does not yet refuse a broken seal, since a newer version may seal differently. */
struct archive_reader *archive_open(const char *path, struct error *error);
void archive_close(struct archive_reader *reader);
bool archive_check_seal(const struct archive_reader *reader, struct error *error);

/* The caller frees the text. */
char *archive_read_manifest(struct archive_reader *reader, size_t *length, struct error *error);

/* For an optional entry of at most `limit` bytes, which the caller frees. */
bool archive_has_entry(const struct archive_reader *reader, const char *name);
char *archive_read_entry(struct archive_reader *reader, const char *name, size_t limit, size_t *length,
                         struct error *error);

/* Streams an entry of zstd frames, once for each reader. `contents` is as in struct frame_source. */
struct frame_reader *archive_open_frames(struct archive_reader *reader, const char *name,
                                         const char *contents, struct error *error);

struct archive_writer;

struct archive_writer *archive_create(const char *path, struct error *error);
bool archive_write_records(struct archive_writer *writer, const void *bytes, size_t length,
                           struct error *error);

/* Puts the whole file in place at once, and on the disk. */
bool archive_finish(struct archive_writer *writer, const char *manifest, size_t length, struct error *error);
void archive_writer_free(struct archive_writer *writer);

/* Adds or replaces an entry of a finished file, which changes at once or not at all. */
bool archive_amend(const char *path, const char *name, const void *bytes, size_t length, struct error *error);
