#include "timeline/reader.h"

#include "common/memory.h"
#include "schedules/archive.h"
#include "schedules/limits.h"
#include "timeline/layout.h"
#include "timeline/links.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

struct rows {
    void **items;
    size_t count;
    size_t capacity;
};

struct frame_row {
    struct timeline_frame frame;
    uint32_t depth;
};

struct timeline_reader {
    char *path;
    /* One of these two is the source of the frames. */
    int fd;
    struct archive_reader *archive;
    struct frame_reader *frames;
    struct varint_reader in;
    enum timeline_source source;
    struct rows tables[ITEM_TYPES];
    size_t table_bytes;
    struct links links;
    struct timeline_step step;
    bool has_stopped;
    bool is_whole;
    bool is_damaged;
    struct error damage;
};

bool timeline_is_stored(const char *schedule)
{
    struct error unused;
    struct archive_reader *archive = archive_open(schedule, &unused);
    bool is_stored = archive && archive_has_entry(archive, ARCHIVE_TIMELINE);

    archive_close(archive);
    return is_stored;
}

static bool read_file(void *context, void *buffer, size_t capacity, size_t *length, struct error *error)
{
    ssize_t count = TEMP_FAILURE_RETRY(read(((struct timeline_reader *)context)->fd, buffer, capacity));

    *length = count < 0 ? 0 : (size_t)count;
    return count >= 0 || error_set(error, "cannot read it: %s", strerror(errno));
}

static bool open_frames(struct timeline_reader *reader, struct error *error)
{
    uint32_t magic = 0;

    reader->fd = open(reader->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (reader->fd >= 0 && pread(reader->fd, &magic, sizeof magic, 0) > 0 &&
        le32toh(magic) == ZSTD_MAGICNUMBER)
        reader->frames = frame_reader_new((struct frame_source){"steps", read_file, reader}, error);
    else if ((reader->archive = archive_open(reader->path, error)))
        reader->frames = archive_open_frames(reader->archive, ARCHIVE_TIMELINE, "steps", error);
    return reader->frames;
}

static bool load_block(struct timeline_reader *reader, struct error *error)
{
    size_t length;
    const uint8_t *block = frame_reader_next(reader->frames, &length, error);

    if (block)
        reader->in = (struct varint_reader){.at = block, .end = block + length};
    return block;
}

static uint64_t get_below(struct varint_reader *in, uint64_t limit)
{
    uint64_t number = varint_get(in);

    in->failed |= number >= limit;
    return number < limit ? number : 0;
}

static bool read_start(struct timeline_reader *reader, struct error *error)
{
    if (!load_block(reader, error))
        return error_prefix(error, "the timeline is damaged");
    bool starts = varint_get(&reader->in) == ITEM_START;
    reader->source = get_below(&reader->in, TIMELINE_SOURCES);
    reader->links.has_every_cause = reader->source == TIMELINE_FROM_REPLAY;
    return (starts && !reader->in.failed) || error_set(error, "not a timeline");
}

struct timeline_reader *timeline_open(const char *path, struct error *error)
{
    struct timeline_reader *reader = memory_new(1, sizeof *reader);

    reader->path = memory_string(path);
    if (open_frames(reader, error) && read_start(reader, error))
        return reader;
    error_prefix(error, "%s", path);
    timeline_close(reader);
    return NULL;
}

void timeline_close(struct timeline_reader *reader)
{
    if (!reader)
        return;
    for (struct rows *rows = reader->tables; rows < reader->tables + ITEM_TYPES; rows++) {
        for (size_t i = 0; i < rows->count; i++)
            free(rows->items[i]);
        free(rows->items);
    }
    links_free(&reader->links);
    frame_reader_free(reader->frames);
    archive_close(reader->archive);
    if (reader->fd >= 0)
        close(reader->fd);
    free(reader->path);
    free(reader);
}

/* Tables */

/* Adds a row, and copies the strings that come next in the item to just after it. */
static void *add_row(struct timeline_reader *reader, enum timeline_item type, size_t size,
                     const char **strings, size_t string_count)
{
    struct rows *rows = &reader->tables[type];
    const char *start = (const char *)reader->in.at;
    size_t length = 0;

    for (size_t i = 0; i < string_count; i++)
        length += strlen(strings[i] = varint_get_string(&reader->in)) + 1;
    char *row = memory_new(1, size + length);
    for (size_t i = 0; i < string_count && !reader->in.failed; i++)
        strings[i] = strcpy(row + size + (strings[i] - start), strings[i]); // NOLINT(*.strcpy)
    rows->items = memory_grow(rows->items, &rows->capacity, rows->count + 1, sizeof(void *));
    rows->items[rows->count++] = row;
    reader->in.failed |= rows->count > TIMELINE_ROWS;
    return row;
}

static void *get_row(struct timeline_reader *reader, enum timeline_item type)
{
    uint64_t id = get_below(&reader->in, reader->tables[type].count + 1);

    return id ? reader->tables[type].items[id - 1] : NULL;
}

static void read_place(struct timeline_reader *reader, uint32_t id)
{
    const char *strings[3];
    struct timeline_place *place = add_row(reader, ITEM_PLACE, sizeof *place, strings, COUNT_OF(strings));

    *place =
        (struct timeline_place){id, strings[0], strings[1], strings[2], .line = varint_get32(&reader->in)};
    place->origin = get_below(&reader->in, CODE_ORIGINS);
}

static void read_frame(struct timeline_reader *reader, uint32_t id)
{
    const struct timeline_place *place = get_row(reader, ITEM_PLACE);
    const struct frame_row *caller = get_row(reader, ITEM_FRAME);
    struct frame_row *row = add_row(reader, ITEM_FRAME, sizeof *row, NULL, 0);

    *row = (struct frame_row){{id, place, caller ? &caller->frame : NULL}, caller ? caller->depth + 1 : 1};
    reader->in.failed |= !place || row->depth > TIMELINE_STACK_DEPTH;
}

static void read_label(struct timeline_reader *reader, uint32_t id)
{
    const char *strings[2];
    struct timeline_label *label = add_row(reader, ITEM_LABEL, sizeof *label, strings, COUNT_OF(strings));

    *label = (struct timeline_label){id, strings[0], strings[1], .size = varint_get32(&reader->in)};
}

static void read_text(struct timeline_reader *reader, uint32_t id)
{
    const char *string;
    struct timeline_text *text = add_row(reader, ITEM_TEXT, sizeof *text, &string, 1);

    *text = (struct timeline_text){id, string};
}

static void read_thread(struct timeline_reader *reader)
{
    struct thread_links *thread = links_thread(&reader->links, get_below(&reader->in, LIMIT_THREADS));

    free(thread->name);
    thread->name = memory_string(varint_get_string(&reader->in));
}

static void read_name(struct timeline_reader *reader, enum timeline_item type)
{
    static void (*const READERS[])(struct timeline_reader *, uint32_t) = {[ITEM_PLACE] = read_place,
                                                                          [ITEM_FRAME] = read_frame,
                                                                          [ITEM_LABEL] = read_label,
                                                                          [ITEM_TEXT] = read_text};
    const uint8_t *start = reader->in.at;

    if (type == ITEM_THREAD)
        read_thread(reader);
    else
        READERS[type](reader, (uint32_t)reader->tables[type].count + 1);
    reader->table_bytes += (size_t)(reader->in.at - start) + 1;
    reader->in.failed |= reader->table_bytes > TIMELINE_TABLE_BYTES;
}

/* Steps */

static struct timeline_object get_object(struct timeline_reader *reader)
{
    struct timeline_label *label = get_row(reader, ITEM_LABEL);
    uint32_t rank = label ? varint_get32(&reader->in) : 0;

    if (label && rank > label->count)
        label->count = rank;
    return (struct timeline_object){label, rank};
}

static void read_step(struct timeline_reader *reader)
{
    struct varint_reader *in = &reader->in;
    struct timeline_step *step = &reader->step;

    step->index++;
    step->op = get_below(in, TIMELINE_OPS);
    step->pending = get_below(in, OP_PREEMPT);
    step->flags = get_below(in, TIMELINE_FLAGS + 1);
    step->thread = get_below(in, LIMIT_THREADS);
    step->other = (uint32_t)get_below(in, LIMIT_THREADS + 1) - 1;
    step->event += unzigzag(varint_get(in));
    step->nanos += unzigzag(varint_get(in));
    step->object = get_object(reader);
    step->slot = (int32_t)varint_get32(in);
    step->receiver = get_object(reader);
    step->text = get_row(reader, ITEM_TEXT);
    step->value = get_row(reader, ITEM_TEXT);
    step->stack = get_row(reader, ITEM_FRAME);
    step->since = step->after = (struct timeline_link){0};

    uint64_t distance = get_below(in, step->index);
    if (distance) {
        step->after.index = step->index - distance;
        step->after.thread = get_below(in, reader->links.thread_count);
        step->after.nanos = step->nanos - unzigzag(varint_get(in));
    }
    if (!in->failed)
        links_add(&reader->links, step);
}

/* Returns false on damage. At the end it only sets `has_stopped`. */
static bool read_to_step(struct timeline_reader *reader, struct error *error)
{
    for (;;) {
        if (!varint_left(&reader->in)) {
            if (!frame_reader_is_at_end(reader->frames, &reader->has_stopped, error))
                return false;
            if (reader->has_stopped)
                return true;
            if (!load_block(reader, error))
                return false;
        }
        enum timeline_item type = get_below(&reader->in, ITEM_TYPES);

        if (type == ITEM_STEP)
            read_step(reader);
        else if (type == ITEM_END)
            reader->has_stopped = reader->is_whole = true;
        else if (type != ITEM_START)
            read_name(reader, type);
        if (reader->in.failed || type == ITEM_START)
            return error_set(error, "an item near step %" PRIu64 " is out of range", reader->step.index);
        if (type == ITEM_STEP || type == ITEM_END)
            return true;
    }
}

const struct timeline_step *timeline_next(struct timeline_reader *reader)
{
    if (!reader->has_stopped && !read_to_step(reader, &reader->damage))
        reader->has_stopped = reader->is_damaged = true;
    return reader->has_stopped ? NULL : &reader->step;
}

bool timeline_check(const struct timeline_reader *reader, struct error *error)
{
    if (!reader->is_damaged)
        return true;
    *error = reader->damage;
    return error_prefix(error, "%s: the timeline is damaged", reader->path);
}

/* What has been read */

enum timeline_source timeline_source(const struct timeline_reader *reader)
{
    return reader->source;
}

bool timeline_is_whole(const struct timeline_reader *reader)
{
    return reader->is_whole;
}

uint32_t timeline_thread_count(const struct timeline_reader *reader)
{
    return (uint32_t)reader->links.thread_count;
}

static const struct thread_links *thread_at(const struct timeline_reader *reader, uint32_t thread)
{
    static const struct thread_links UNKNOWN;

    return thread < reader->links.thread_count && reader->links.threads[thread]
               ? reader->links.threads[thread]
               : &UNKNOWN;
}

const char *timeline_thread_name(const struct timeline_reader *reader, uint32_t thread)
{
    const char *name = thread_at(reader, thread)->name;

    return name ? name : "";
}

const struct timeline_step *timeline_stuck(const struct timeline_reader *reader, uint32_t thread)
{
    return thread_at(reader, thread)->stuck;
}

bool timeline_is_in_cycle(const struct timeline_reader *reader, uint32_t thread)
{
    enum {
        /* Bounds the cost of asking about each thread of a long chain. */
        LONGEST_CYCLE = 1024
    };
    const struct timeline_step *stuck = timeline_stuck(reader, thread);

    for (size_t length = 0; stuck && !(stuck->flags & STEP_LIVE) && length < LONGEST_CYCLE; length++) {
        if (stuck->other == thread)
            return true;
        stuck = timeline_stuck(reader, stuck->other);
    }
    return false;
}

const struct timeline_step *timeline_holds(const struct timeline_reader *reader, uint32_t thread,
                                           size_t *count)
{
    *count = thread_at(reader, thread)->hold_count;
    return thread_at(reader, thread)->holds;
}
