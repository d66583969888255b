#include "rewriter/original.h"

#include "common/memory.h"
#include "rewriter/class_file.h"

/*
 * The attribute is the last thing in the class file, and its body is the original class, then that
 * class's size, then this mark. So the end of a file tells, with no parsing, whether it has one.
 */
#define ATTRIBUTE_NAME "reweave.Original"
static const uint8_t mark[] = "\xff" ATTRIBUTE_NAME;

enum {
    TRAILER_SIZE = sizeof(uint32_t) + sizeof(mark),
    /* An attribute starts with the index of its name and the length of its body. */
    ATTRIBUTE_HEADER_SIZE = sizeof(uint16_t) + sizeof(uint32_t),
};

/* Reads the last `count` bytes. If there are fewer, every read fails. */
static struct reader reader_of_end(const uint8_t *bytes, size_t size, size_t count)
{
    return reader_of(count <= size ? (struct span){bytes + size - count, count} : (struct span){bytes, 0});
}

const uint8_t *original_find(const uint8_t *bytes, size_t size, size_t *original_size)
{
    struct reader reader = reader_of_end(bytes, size, TRAILER_SIZE);
    size_t length = reader_u4(&reader);
    struct span found = reader_take(&reader, sizeof(mark));

    if (reader.failed || memcmp(found.bytes, mark, sizeof(mark)) != 0)
        return NULL;
    reader = reader_of_end(bytes, size, sizeof(uint32_t) + length + TRAILER_SIZE);
    if (reader_u4(&reader) != length + TRAILER_SIZE)
        return NULL;
    *original_size = length;
    return reader_take(&reader, length).bytes;
}

/* All that lies between the constant pool and the count of attributes. */
static struct span members_of(const struct class_file *file)
{
    const uint8_t *end = file->attributes.bytes.bytes - sizeof(uint16_t);

    return (struct span){file->header.bytes, end - file->header.bytes};
}

static void write_class(struct writer *out, const struct class_file *file, uint16_t name,
                        struct span original)
{
    writer_u4(out, CLASS_FILE_MAGIC);
    writer_u2(out, file->minor_version);
    writer_u2(out, file->major_version);
    writer_u2(out, file->pool.count);
    writer_span(out, file->pool.original);
    writer_span(out, writer_since(&file->pool.added, 0));
    writer_span(out, members_of(file));
    writer_u2(out, file->attributes.count + 1);
    writer_span(out, file->attributes.bytes);

    writer_u2(out, name);
    writer_u4(out, original.size + TRAILER_SIZE);
    writer_span(out, original);
    writer_u4(out, original.size);
    writer_span(out, (struct span){mark, sizeof(mark)});
}

static uint8_t *attach(struct class_file *file, size_t file_size, struct span original, size_t *size,
                       struct error *error)
{
    uint16_t name = pool_add_text(&file->pool, ATTRIBUTE_NAME);
    struct writer out = {0};

    if (!name || file->attributes.count == UINT16_MAX) {
        error_set(error, "%s has no room for the attribute " ATTRIBUTE_NAME "; leave it to the agent",
                  file->name);
        return NULL;
    }
    *size = file_size + file->pool.added.size + ATTRIBUTE_HEADER_SIZE + original.size + TRAILER_SIZE;
    out.capacity = *size;
    out.bytes = memory_resize(NULL, *size, 1);
    write_class(&out, file, name, original);
    return out.bytes;
}

uint8_t *original_attach(const uint8_t *rewritten, size_t rewritten_size, const uint8_t *original,
                         size_t original_size, size_t *size, struct error *error)
{
    struct arena arena = {0};
    struct damage damage = {0};
    struct class_file file;
    uint8_t *bytes = NULL;

    if (class_file_read(&file, (struct span){rewritten, rewritten_size}, &arena, &damage))
        bytes = attach(&file, rewritten_size, (struct span){original, original_size}, size, error);
    else
        error_set(error, "the rewritten class is malformed: %s", damage.cause.message);
    arena_free(&arena);
    return bytes;
}
