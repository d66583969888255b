#include "timeline/writer.h"

#include "common/file_limit.h"
#include "common/memory.h"
#include "common/table.h"
#include "schedules/archive.h"
#include "timeline/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

enum {
    /* The program waits for this. */
    COMPRESSION_LEVEL = 1,
    BLOCK_BYTES = 256 << 10,
    ITEM_BYTES = 4 * TIMELINE_STRING_BYTES,
};

struct frame_row {
    struct timeline_frame frame;
    uint32_t depth;
};

struct label_row {
    struct timeline_label label;
    uint32_t objects;
};

struct timeline_writer {
    pthread_mutex_t lock;
    /* -1 once it is closed. */
    int fd;
    /* The errno of the first failure. */
    int failure;
    uint64_t file_bytes;
    uint64_t steps;
    uint64_t event;
    uint64_t nanos;
    /* Every row, by the hash of its item. Its strings follow it in the same allocation. */
    struct table rows;
    uint32_t row_counts[ITEM_TYPES];
    size_t table_bytes;
    struct label_row **labels;
    size_t label_capacity;
    ZSTD_CCtx *compressor;
    uint8_t *end;
    uint8_t block[BLOCK_BYTES + ITEM_BYTES];
    uint8_t frame[ZSTD_COMPRESSBOUND(BLOCK_BYTES + ITEM_BYTES)];
};

static bool write_frame(struct timeline_writer *writer)
{
    size_t size = ZSTD_compress2(writer->compressor, writer->frame, sizeof writer->frame, writer->block,
                                 (size_t)(writer->end - writer->block));

    errno = ENOMEM;
    if (ZSTD_isError(size) || !file_limit_allows(writer->file_bytes + size))
        return false;
    errno = ENOSPC;
    if (TEMP_FAILURE_RETRY(write(writer->fd, writer->frame, size)) != (ssize_t)size)
        return false;
    writer->file_bytes += size;
    return true;
}

/* The program's own errno may be on its way back to it. */
static void write_block(struct timeline_writer *writer)
{
    int saved = errno;

    if (writer->end > writer->block && writer->fd >= 0 && !writer->failure && !write_frame(writer))
        writer->failure = errno;
    writer->end = writer->block;
    errno = saved;
}

/* Takes the lock, and returns where the item goes on. */
static uint8_t *begin_item(struct timeline_writer *writer, enum timeline_item type)
{
    pthread_mutex_lock(&writer->lock);
    if (writer->end - writer->block >= BLOCK_BYTES)
        write_block(writer);
    return varint_put(writer->end, type);
}

static void end_item(struct timeline_writer *writer, uint8_t *end)
{
    writer->end = end;
    pthread_mutex_unlock(&writer->lock);
}

static uint8_t *put_string(uint8_t *out, const char *text)
{
    out = mempcpy(out, text, strnlen(text, TIMELINE_STRING_BYTES - 1));
    *out = 0;
    return out + 1;
}

struct timeline_writer *timeline_create(const char *path, enum timeline_source source, struct error *error)
{
    struct timeline_writer *writer = memory_new(1, sizeof *writer);

    pthread_mutex_init(&writer->lock, NULL);
    writer->end = writer->block;
    writer->compressor = ZSTD_createCCtx();
    writer->fd =
        writer->compressor ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
    if (writer->fd < 0) {
        error_set(error, "cannot write the timeline %s: %s", path, strerror(errno));
        timeline_writer_free(writer);
        return NULL;
    }
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, true);
    end_item(writer, varint_put(begin_item(writer, ITEM_START), source));
    return writer;
}

void timeline_writer_free(struct timeline_writer *writer)
{
    if (!writer)
        return;
    if (writer->fd >= 0)
        close(writer->fd);
    ZSTD_freeCCtx(writer->compressor);
    table_free(&writer->rows, free);
    free(writer->labels);
    free(writer);
}

/* Counts the item that is being written against the tables' limit, if it fits. */
static bool fits(struct timeline_writer *writer, const uint8_t *end)
{
    size_t total = writer->table_bytes + (size_t)(end - writer->end);

    if (total <= TIMELINE_TABLE_BYTES)
        writer->table_bytes = total;
    return total <= TIMELINE_TABLE_BYTES;
}

void timeline_name_thread(struct timeline_writer *writer, uint32_t thread, const char *name)
{
    uint8_t *end = put_string(varint_put(begin_item(writer, ITEM_THREAD), thread), name);

    end_item(writer, fits(writer, end) ? end : writer->end);
}

/* Tables */

/* An item that has been encoded but not ended. The bytes up to `identity_end` tell it from others. */
struct candidate {
    enum timeline_item type;
    size_t row_size;
    const uint8_t *identity_end;
    uint8_t *end;
};

/*
 * Finds the item's row or makes one, and keeps the lock. For a new row, `strings` becomes a copy of what
 * follows the item's type, and the id is the table's count.
 */
static void *find_row(struct timeline_writer *writer, struct candidate item, const char **strings)
{
    const uint8_t *start = writer->end;
    uint64_t hash = XXH3_64bits(start, (size_t)(item.identity_end - start));
    char *row = table_get(&writer->rows, hash);

    *strings = NULL;
    if (row || writer->row_counts[item.type] == TIMELINE_ROWS || !fits(writer, item.end))
        return row;
    row = memory_new(1, item.row_size + (size_t)(item.end - start));
    *strings = memcpy(row + item.row_size, start + 1, (size_t)(item.end - start) - 1);
    table_put(&writer->rows, hash, row);
    writer->row_counts[item.type]++;
    writer->end = item.end;
    return row;
}

static const char *next_string(const char *text)
{
    return text + strlen(text) + 1;
}

const struct timeline_place *timeline_add_place(struct timeline_writer *writer, struct timeline_place place)
{
    uint8_t *end = put_string(begin_item(writer, ITEM_PLACE), place.class_name);
    const char *strings;

    end = put_string(put_string(end, place.method_name), place.source_file);
    end = varint_put(varint_put(end, place.line), place.origin);
    struct timeline_place *row =
        find_row(writer, (struct candidate){ITEM_PLACE, sizeof *row, end, end}, &strings);
    if (strings)
        *row = (struct timeline_place){writer->row_counts[ITEM_PLACE],    strings,    next_string(strings),
                                       next_string(next_string(strings)), place.line, place.origin};
    end_item(writer, writer->end);
    return row;
}

const struct timeline_frame *timeline_add_frame(struct timeline_writer *writer,
                                                const struct timeline_place *place,
                                                const struct timeline_frame *caller)
{
    uint32_t depth = caller ? ((const struct frame_row *)caller)->depth : 0;
    const char *strings;

    if (!place || depth == TIMELINE_STACK_DEPTH)
        return caller;
    uint8_t *end = varint_put(varint_put(begin_item(writer, ITEM_FRAME), place->id), caller ? caller->id : 0);
    struct frame_row *row = find_row(writer, (struct candidate){ITEM_FRAME, sizeof *row, end, end}, &strings);
    if (strings)
        *row = (struct frame_row){{writer->row_counts[ITEM_FRAME], place, caller}, depth + 1};
    end_item(writer, writer->end);
    return row ? &row->frame : caller;
}

const struct timeline_text *timeline_add_text(struct timeline_writer *writer, const char *text)
{
    uint8_t *end = put_string(begin_item(writer, ITEM_TEXT), text);
    const char *strings;
    struct timeline_text *row =
        find_row(writer, (struct candidate){ITEM_TEXT, sizeof *row, end, end}, &strings);

    if (strings)
        *row = (struct timeline_text){writer->row_counts[ITEM_TEXT], strings};
    end_item(writer, writer->end);
    return row;
}

struct timeline_object timeline_add_object(struct timeline_writer *writer, struct timeline_label label)
{
    uint8_t *end = put_string(put_string(begin_item(writer, ITEM_LABEL), label.class_name), label.field);
    const char *strings;
    struct label_row *row = find_row(
        writer, (struct candidate){ITEM_LABEL, sizeof *row, end, varint_put(end, label.size)}, &strings);
    struct timeline_object object = {0};

    if (strings) {
        row->label = (struct timeline_label){writer->row_counts[ITEM_LABEL], strings, next_string(strings),
                                             .size = label.size};
        writer->labels =
            memory_grow(writer->labels, &writer->label_capacity, row->label.id + 1, sizeof(void *));
        writer->labels[row->label.id] = row;
    }
    if (row && row->objects < UINT32_MAX)
        object = (struct timeline_object){&row->label, ++row->objects};
    end_item(writer, writer->end);
    return object;
}

struct timeline_object timeline_object_of(struct timeline_writer *writer, uint64_t key)
{
    uint64_t id = key >> TIMELINE_RANK_BITS;
    struct timeline_object object = {0};

    pthread_mutex_lock(&writer->lock);
    if (id && id <= writer->row_counts[ITEM_LABEL])
        object = (struct timeline_object){&writer->labels[id]->label, (uint32_t)key};
    pthread_mutex_unlock(&writer->lock);
    return object;
}

/* Steps */

static uint8_t *put_object(uint8_t *out, struct timeline_object object)
{
    return object.label ? varint_put(varint_put(out, object.label->id), object.rank) : varint_put(out, 0);
}

uint64_t timeline_append(struct timeline_writer *writer, const struct timeline_step *step)
{
    uint8_t *end = begin_item(writer, ITEM_STEP);
    uint64_t index = ++writer->steps;

    end = varint_put(varint_put(varint_put(end, step->op), step->pending), step->flags);
    end = varint_put(varint_put(end, step->thread), (uint32_t)(step->other + 1));
    end =
        varint_put(varint_put(end, zigzag(step->event - writer->event)), zigzag(step->nanos - writer->nanos));
    end = put_object(varint_put(put_object(end, step->object), (uint32_t)step->slot), step->receiver);
    end = varint_put(varint_put(end, step->text ? step->text->id : 0), step->value ? step->value->id : 0);
    end = varint_put(end, step->stack ? step->stack->id : 0);
    end = varint_put(end, step->after.index ? index - step->after.index : 0);
    if (step->after.index)
        end = varint_put(varint_put(end, step->after.thread), zigzag(step->nanos - step->after.nanos));
    writer->event = step->event;
    writer->nanos = step->nanos;
    end_item(writer, end);
    return index;
}

uint64_t timeline_count(struct timeline_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    uint64_t count = writer->steps;
    pthread_mutex_unlock(&writer->lock);
    return count;
}

void timeline_flush(struct timeline_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    write_block(writer);
    pthread_mutex_unlock(&writer->lock);
}

bool timeline_finish(struct timeline_writer *writer, struct error *error)
{
    uint8_t *end = begin_item(writer, ITEM_END);

    writer->end = end;
    write_block(writer);
    if (writer->fd >= 0 && close(writer->fd) != 0 && !writer->failure)
        writer->failure = errno;
    writer->fd = -1;
    int failure = writer->failure;
    end_item(writer, writer->end);
    return !failure || error_set(error, "cannot write the timeline: %s", strerror(failure));
}

bool timeline_store(const char *timeline, const char *schedule, struct error *error)
{
    int fd = open(timeline, O_RDONLY | O_CLOEXEC);
    off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
    void *bytes = size < 0 ? MAP_FAILED : mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, fd, 0);
    bool ok = bytes != MAP_FAILED ? archive_amend(schedule, ARCHIVE_TIMELINE, bytes, (size_t)size, error)
                                  : error_set(error, "cannot read the timeline: %s", strerror(errno));

    if (bytes != MAP_FAILED)
        munmap(bytes, (size_t)size);
    if (fd >= 0)
        close(fd);
    return ok || error_prefix(error, "%s", schedule);
}
