#include "schedules/journal_read.h"

#include "common/memory.h"
#include "schedules/limits.h"
#include "schedules/manifest_yaml.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* After reading this much, the mapping's pages are given back, so that memory stays flat. */
enum {
    RELEASE_BYTES = 16 * 1024 * 1024
};

/* What is known of a number that the recorded process gave to a site. */
struct site_slot {
    /* One more than an index in `site_notes`, or 0. */
    uint32_t noted;
    /* Its number in the manifest, or 0. */
    site_id number;
};

struct journal_reader {
    int fd;
    /* Threads that are still in native code when the JVM exits may yet add entries. */
    bool is_live;
    const uint8_t *bytes;
    uint64_t size;
    uint32_t marks;
    const char *damage;
    /* Chunks never overlap, so a sound journal's add up to less than its size. */
    uint64_t bytes_read;
    uint64_t bytes_released;

    struct manifest *manifest;
    uint64_t *thread_offsets;
    size_t thread_capacity;
    /* A site's note is parsed again if a record names the site. */
    struct varint_reader *site_notes;
    size_t site_note_count;
    size_t site_note_capacity;
    /* Indexed by the journal's site numbers. */
    struct site_slot *site_slots;
    size_t site_slot_count;
};

static bool damaged(struct journal_reader *reader, const char *damage)
{
    if (!reader->damage)
        reader->damage = damage;
    return false;
}

bool journal_reader_check(const struct journal_reader *reader, struct error *error)
{
    return !reader->damage || error_set(error, "the journal is damaged: %s", reader->damage);
}

/* Returns NULL unless the struct lies within the file, and is aligned for its atomic members. */
static const void *struct_at(const struct journal_reader *reader, uint64_t offset, size_t size)
{
    bool fits = offset <= reader->size && size <= reader->size - offset && offset % sizeof(uint64_t) == 0;

    return fits ? reader->bytes + offset : NULL;
}

static bool count_bytes_read(struct journal_reader *reader, uint64_t count)
{
    reader->bytes_read += count;
    if (reader->bytes_read - reader->bytes_released >= RELEASE_BYTES) {
        madvise((void *)reader->bytes, reader->size, MADV_DONTNEED);
        reader->bytes_released = reader->bytes_read;
    }
    return reader->bytes_read <= reader->size || damaged(reader, "its chunks overlap");
}

/* A live journal may have grown since it was mapped. Whatever lies out there is too late to matter. */
static bool beyond_end(struct journal_reader *reader)
{
    return reader->is_live ? false : damaged(reader, "it refers to bytes beyond its end");
}

static bool enter_chunk(struct journal_reader *reader, struct journal_cursor *cursor, uint64_t offset)
{
    const struct journal_chunk *chunk = struct_at(reader, offset, sizeof *chunk);

    *cursor = (struct journal_cursor){0};
    if (!chunk)
        return beyond_end(reader);

    uint64_t length = chunk->length;
    if (length > reader->size - offset - sizeof *chunk)
        return beyond_end(reader);
    if (!count_bytes_read(reader, sizeof *chunk + length))
        return false;
    cursor->chunk = offset;
    cursor->bytes.at = reader->bytes + offset + sizeof *chunk;
    cursor->bytes.end = cursor->bytes.at + length;
    return true;
}

static bool next_chunk(struct journal_reader *reader, struct journal_cursor *cursor)
{
    while (cursor->chunk && cursor->bytes.at == cursor->bytes.end) {
        const struct journal_chunk *chunk = struct_at(reader, cursor->chunk, sizeof *chunk);
        uint64_t next = chunk->next;
        const uint8_t *end = reader->bytes + cursor->chunk + sizeof *chunk + chunk->length;

        /* A live writer has added to this chunk since we entered it, so its successor would leave a gap. */
        if (next == 0 || end != cursor->bytes.end)
            return false;
        if (next <= cursor->chunk)
            return damaged(reader, "a chain of chunks runs backwards");
        enter_chunk(reader, cursor, next);
    }
    return cursor->chunk;
}

/* True if the cursor is at an entry. */
static inline bool find_entry(struct journal_reader *reader, struct journal_cursor *cursor)
{
    return cursor->bytes.at != cursor->bytes.end || next_chunk(reader, cursor);
}

static bool abandon_stream(struct journal_reader *reader, struct journal_cursor *cursor, const char *damage)
{
    *cursor = (struct journal_cursor){0};
    return damaged(reader, damage);
}

static inline bool can_add_events(uint64_t events, uint64_t more)
{
    return more <= progress_events(UINT64_MAX) - events;
}

bool journal_next_turn(struct journal_reader *reader, struct journal_turns *turns)
{
    if (!find_entry(reader, &turns->cursor))
        return false;

    struct varint_reader bytes = turns->cursor.bytes;
    uint64_t tickets = varint_get(&bytes);
    uint64_t events = varint_get(&bytes);
    turns->site = varint_get32(&bytes);
    uint64_t check = varint_get_check(&bytes);
    turns->cursor.bytes.at = bytes.at;

    if (bytes.failed || tickets > UINT64_MAX - turns->ticket ||
        !can_add_events(progress_events(turns->progress), events))
        return abandon_stream(reader, &turns->cursor, "a thread's turns are out of order or cut off");
    turns->ticket += tickets;
    turns->progress = check << PROGRESS_EVENT_BITS | (progress_events(turns->progress) + events);
    return true;
}

bool journal_next_value(struct journal_reader *reader, struct journal_values *values)
{
    if (!find_entry(reader, &values->cursor))
        return false;

    struct varint_reader bytes = values->cursor.bytes;
    uint64_t events = varint_get(&bytes);
    uint32_t marked_site = varint_get32(&bytes);
    uint64_t value = unzigzag(varint_get(&bytes));
    values->bytes = marked_site == SITE_PAYLOAD << 1 ? varint_get_bytes(&bytes, value) : NULL;
    values->cursor.bytes.at = bytes.at;

    if (bytes.failed || !can_add_events(values->events, events))
        return abandon_stream(reader, &values->cursor, "a thread's values are out of order or cut off");
    if (marked_site & VALUE_IS_WIDE)
        value = values->wide_value += value;
    values->events += events;
    values->site = marked_site >> 1;
    values->value = (int64_t)value;
    return true;
}

uint64_t journal_reader_thread(struct journal_reader *reader, uint32_t thread, struct journal_turns *turns,
                               struct journal_values *values)
{
    uint64_t offset = reader->thread_offsets[thread];
    const struct journal_thread_block *block = offset ? struct_at(reader, offset, sizeof *block) : NULL;

    *turns = (struct journal_turns){0};
    *values = (struct journal_values){0};
    if (!block)
        return 0;

    /* Progress is read first, so that the streams hold all that led up to it. */
    uint64_t progress = block->state[0];
    uint64_t cut_progress = block->cut_progress;
    count_bytes_read(reader, sizeof block->state);
    enter_chunk(reader, &turns->cursor, offset + offsetof(struct journal_thread_block, turns));
    enter_chunk(reader, &values->cursor, offset + offsetof(struct journal_thread_block, values));
    return progress_events(cut_progress) < progress_events(progress) ? cut_progress : progress;
}

/* The site's strings stay in the mapping. */
static struct site parse_site(struct varint_reader *note)
{
    struct site site;
    uint32_t kind = varint_get32(note);

    note->failed |= kind >= SITE_KIND_COUNT;
    site.kind = (enum site_kind)kind;
    site.hash = varint_get32(note);
    site.line = varint_get32(note);
    uint32_t flags = varint_get32(note);
    site.is_static = flags & SITE_NOTE_STATIC;
    site.is_unresolved = flags & SITE_NOTE_UNRESOLVED;
    site.class_name = varint_get_string(note);
    site.method_name = varint_get_string(note);
    site.source_file = varint_get_string(note);
    site.owner = varint_get_string(note);
    site.member = varint_get_string(note);
    site.descriptor = varint_get_string(note);
    return site;
}

static site_id add_site(struct journal_reader *reader, site_id site)
{
    if (site >= reader->site_slot_count || !reader->site_slots[site].noted) {
        damaged(reader, "an entry names a site that it does not describe");
        return SITE_NONE;
    }

    struct site_slot *slot = &reader->site_slots[site];
    struct varint_reader note = reader->site_notes[slot->noted - 1];
    struct site parsed = parse_site(&note);
    slot->number = manifest_add_site(reader->manifest, &parsed);
    return slot->number;
}

site_id journal_reader_site(struct journal_reader *reader, site_id site)
{
    if (site < SITE_KIND_COUNT)
        return site;
    if (site < reader->site_slot_count && reader->site_slots[site].number)
        return reader->site_slots[site].number;
    return add_site(reader, site);
}

static bool read_site_note(struct journal_reader *reader, struct varint_reader *note)
{
    site_id site = varint_get32(note);

    if (site < SITE_FIRST_REWRITTEN || site >= JOURNAL_SITE_LIMIT)
        return damaged(reader, "a site has an impossible number");
    reader->site_slots =
        memory_grow(reader->site_slots, &reader->site_slot_count, site + 1, sizeof *reader->site_slots);
    if (reader->site_slots[site].noted)
        return damaged(reader, "a site is described twice");
    reader->site_notes = memory_grow(reader->site_notes, &reader->site_note_capacity,
                                     reader->site_note_count + 1, sizeof *reader->site_notes);
    reader->site_notes[reader->site_note_count++] = *note;
    reader->site_slots[site].noted = (uint32_t)reader->site_note_count;
    parse_site(note);
    return true;
}

/* An offset of 0 gives a thread that never ran. */
static void add_thread(struct journal_reader *reader, uint64_t offset, uint32_t parent, const char *name)
{
    uint32_t index = manifest_add_thread(reader->manifest, parent, name);

    reader->thread_offsets = memory_grow(reader->thread_offsets, &reader->thread_capacity, index + 1,
                                         sizeof *reader->thread_offsets);
    reader->thread_offsets[index] = offset;
}

static bool read_thread_note(struct journal_reader *reader, struct varint_reader *note)
{
    uint64_t offset = varint_get(note);
    uint32_t parent = varint_get32(note);
    const char *name = varint_get_string(note);

    if (reader->manifest->thread_count == LIMIT_THREADS)
        return damaged(reader, "it has more threads than the limit");
    if (parent != THREAD_NONE && parent >= reader->manifest->thread_count)
        return damaged(reader, "a thread does not come after its parent");
    if (!struct_at(reader, offset, sizeof(struct journal_thread_block)))
        beyond_end(reader);
    add_thread(reader, offset, parent, name);
    return true;
}

static bool read_class_note(struct journal_reader *reader, struct varint_reader *note)
{
    uint64_t hash = varint_get(note);

    if (reader->manifest->class_count == LIMIT_CLASSES)
        return damaged(reader, "it has more classes than the limit");
    const char *name = varint_get_string(note);

    manifest_add_class(reader->manifest, name, hash, varint_get_string(note));
    return true;
}

static bool read_exception_note(struct journal_reader *reader, struct varint_reader *note)
{
    uint32_t thread = varint_get32(note);

    if (reader->manifest->exception_count == LIMIT_EXCEPTIONS)
        return damaged(reader, "it has more exceptions than the limit");
    if (thread >= reader->manifest->thread_count)
        return damaged(reader, "an exception is in a thread that it does not list");
    manifest_add_exception(reader->manifest, thread, varint_get_string(note));
    return true;
}

static bool read_note(struct journal_reader *reader, struct varint_reader *note)
{
    switch (varint_get(note)) {
    case NOTE_THREAD:
        return read_thread_note(reader, note);
    case NOTE_SITE:
        return read_site_note(reader, note);
    case NOTE_CLASS:
        return read_class_note(reader, note);
    case NOTE_EXCEPTION:
        return read_exception_note(reader, note);
    default:
        return damaged(reader, "a note has an unknown type");
    }
}

static bool read_start_note(struct journal_reader *reader, struct journal_cursor *notes, struct error *error)
{
    struct manifest *manifest = reader->manifest;

    if (!find_entry(reader, notes) || varint_get(&notes->bytes) != NOTE_START)
        return error_set(error, "the journal is damaged: it does not say how the run started");

    const char *text = varint_get_string(&notes->bytes);
    uint64_t version;
    if (strlen(text) > LIMIT_MANIFEST_BYTES)
        return error_set(error, "the journal is damaged: its start is past the limit of a manifest");
    if (!manifest_from_yaml(text, strlen(text), manifest, &version, error))
        return version > FORMAT_VERSION ? false : error_prefix(error, "the journal is damaged");
    if (manifest->thread_count || manifest->cut_short)
        return error_set(error, "the journal is damaged: its start tells of later things");
    return true;
}

static bool read_notes(struct journal_reader *reader, struct error *error)
{
    struct journal_cursor notes;

    enter_chunk(reader, &notes, offsetof(struct journal_header, notes));
    if (!read_start_note(reader, &notes, error))
        return false;
    while (!reader->damage && find_entry(reader, &notes))
        if (read_note(reader, &notes.bytes) && notes.bytes.failed)
            damaged(reader, "a note is cut off");

    /* A JVM can be killed before it has a main thread. */
    if (reader->manifest->thread_count == 0)
        add_thread(reader, 0, THREAD_NONE, "main");
    return journal_reader_check(reader, error);
}

static bool map_file(struct journal_reader *reader, const char *path, struct error *error)
{
    struct stat status;

    reader->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (reader->fd < 0)
        return error_set(error, "cannot open the journal: %s", strerror(errno));
    /* The lock also keeps a new recording from emptying the file under our mapping. */
    reader->is_live = flock(reader->fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (fstat(reader->fd, &status) != 0 || !S_ISREG(status.st_mode))
        return error_set(error, "not a journal: it is not a regular file");
    if (status.st_size == 0)
        return error_set(error, "the journal is empty");

    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, reader->fd, 0);
    if (bytes == MAP_FAILED)
        return error_set(error, "cannot map the journal: %s", strerror(errno));
    reader->bytes = bytes;
    reader->size = (uint64_t)status.st_size;
    return true;
}

static bool read_journal(struct journal_reader *reader, struct error *error)
{
    const struct journal_header *header = struct_at(reader, 0, sizeof *header);

    if (memcmp(reader->bytes, JOURNAL_MAGIC,
               reader->size < sizeof JOURNAL_MAGIC ? reader->size : sizeof JOURNAL_MAGIC) != 0)
        return error_set(error, "not a journal");
    if (header && header->version != JOURNAL_VERSION)
        return error_set(error,
                         "the journal is of version %u, and this reweave reads version %d; recover it with "
                         "the reweave that recorded it",
                         header->version, JOURNAL_VERSION);
    if (!header || (header->size > reader->size && !reader->is_live))
        return error_set(error, "the journal is truncated");

    reader->marks = header->marks;
    if (!read_notes(reader, error))
        return false;
    reader->manifest->milliseconds = header->milliseconds;
    for (enum input_kind kind = 0; kind < INPUT_KIND_COUNT; kind++)
        if (header->lacks & 1U << kind)
            string_list_add(&reader->manifest->lacks, input_kind_name(kind));
    if (reader->marks & JOURNAL_CUT_SHORT)
        reader->manifest->cut_short = memory_format("%.*s", JOURNAL_REASON_BYTES, header->cut_reason);
    return true;
}

struct journal_reader *journal_reader_open(const char *path, struct manifest *manifest, struct error *error)
{
    struct journal_reader *reader = memory_new(1, sizeof *reader);

    *manifest = (struct manifest){0};
    reader->manifest = manifest;
    if (map_file(reader, path, error) && read_journal(reader, error))
        return reader;
    journal_reader_close(reader);
    return NULL;
}

void journal_reader_close(struct journal_reader *reader)
{
    if (!reader)
        return;
    if (reader->bytes)
        munmap((void *)reader->bytes, reader->size);
    if (reader->fd >= 0)
        close(reader->fd);
    free(reader->site_slots);
    free(reader->site_notes);
    free(reader->thread_offsets);
    free(reader);
}

bool journal_reader_has_mark(const struct journal_reader *reader, enum journal_mark mark)
{
    return reader->marks & mark;
}
