/*
 * Reading a journal: its notes all at once, and each thread's turns and values as streams.
 *
 * The file is not trusted. It has no checksums, so damage may go unnoticed, but it cannot make the
 * reader loop, overrun, or do more work than the file's size accounts for. The first damage found ends
 * the stream that holds it, and journal_reader_check() reports it.
 */
#pragma once

#include "schedules/journal_layout.h"
#include "schedules/varint.h"

struct journal_reader;

/* A place in a stream. */
struct journal_cursor {
    struct varint_reader bytes;
    /* The current chunk's offset, or 0 once the stream has ended. */
    uint64_t chunk;
};

/* These two hold the latest entry of a stream. Entries are differences, so do not change them. */
struct journal_turns {
    struct journal_cursor cursor;
    uint64_t ticket;
    uint64_t progress;
    site_id site;
};

struct journal_values {
    struct journal_cursor cursor;
    uint64_t events;
    site_id site;
    int64_t value;
    /* As in a record. They lie in the mapping. */
    const uint8_t *bytes;
    uint64_t wide_value;
};

/*
 * Fills the manifest with how the run started, its threads, classes and exceptions, its duration, and
 * the reason for a cut. The caller frees it, even after a failure, and names the file in errors.
 */
struct journal_reader *journal_reader_open(const char *path, struct manifest *manifest, struct error *error);
void journal_reader_close(struct journal_reader *reader);
bool journal_reader_check(const struct journal_reader *reader, struct error *error);

bool journal_reader_has_mark(const struct journal_reader *reader, enum journal_mark mark);

/* Places both streams before their first entries, and returns the thread's final progress. */
uint64_t journal_reader_thread(struct journal_reader *reader, uint32_t thread, struct journal_turns *turns,
                               struct journal_values *values);

/* These two return false at the end of the stream. */
bool journal_next_turn(struct journal_reader *reader, struct journal_turns *turns);
bool journal_next_value(struct journal_reader *reader, struct journal_values *values);

/* The site's number in the manifest, which gains a row the first time that a site is asked for. */
site_id journal_reader_site(struct journal_reader *reader, site_id site);
