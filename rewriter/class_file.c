#include "rewriter/class_file.h"

#include "common/names.h"

struct attribute_list attribute_list_read(struct reader *reader)
{
    uint16_t count = reader_u2(reader);
    const uint8_t *start = reader->next;

    for (unsigned i = 0; i < count && !reader->failed; i++) {
        reader_u2(reader);
        reader_take(reader, reader_u4(reader));
    }
    return (struct attribute_list){count, reader_since(reader, start)};
}

bool attribute_next(struct reader *reader, struct constant_pool *pool, struct attribute *attribute)
{
    if (!reader->left)
        return false;
    attribute->name_index = reader_u2(reader);
    attribute->name = pool_text(pool, attribute->name_index);
    attribute->body = reader_take(reader, reader_u4(reader));
    return true;
}

bool attribute_find(struct attribute_list list, struct constant_pool *pool, const char *name,
                    struct span *body)
{
    struct reader reader = reader_of(list.bytes);
    struct attribute attribute;

    while (attribute_next(&reader, pool, &attribute)) {
        if (name_equals(attribute.name, name)) {
            *body = attribute.body;
            return true;
        }
    }
    return false;
}

void attribute_write(struct writer *out, uint16_t name_index, struct span body)
{
    writer_u2(out, name_index);
    writer_u4(out, (uint32_t)body.size);
    writer_span(out, body);
}

const struct class_member *member_list_find(const struct member_list *members, const char *name,
                                            const char *descriptor)
{
    for (unsigned i = 0; i < members->count; i++) {
        const struct class_member *member = &members->items[i];
        if (name_equals(member->name, name) && name_equals(member->descriptor, descriptor))
            return member;
    }
    return NULL;
}

static bool read_version(struct class_file *file, struct reader *reader, struct damage *damage)
{
    if (reader_u4(reader) != CLASS_FILE_MAGIC)
        return damage_note(damage, "it does not start with a class file's magic number");
    file->minor_version = reader_u2(reader);
    file->major_version = reader_u2(reader);
    if (reader->failed)
        return damage_note(damage, "it is cut short in the version");
    if (file->major_version < CLASS_VERSION_OLDEST || file->major_version > CLASS_VERSION_NEWEST)
        return damage_note(damage, "its version, %u, is unknown", file->major_version);
    return true;
}

static bool read_header(struct class_file *file, struct reader *reader)
{
    struct constant_pool *pool = &file->pool;
    const uint8_t *start = reader->next;

    file->flags = reader_u2(reader);
    pool->this_class = reader_u2(reader);
    uint16_t super_class = reader_u2(reader);
    file->interface_count = reader_u2(reader);
    struct reader interfaces = reader_of(reader_take(reader, file->interface_count * sizeof(uint16_t)));
    if (reader->failed)
        return damage_note(pool->damage, "it is cut short after the constant pool");

    file->header = reader_since(reader, start);
    file->name = pool_class_name(pool, pool->this_class);
    file->super_name = super_class ? pool_class_name(pool, super_class) : NULL;
    file->interfaces = arena_new(pool->arena, file->interface_count, sizeof *file->interfaces);
    for (unsigned i = 0; i < file->interface_count; i++)
        file->interfaces[i] = pool_class_name(pool, reader_u2(&interfaces));
    return !pool->damage->found;
}

static bool read_members(struct member_list *members, struct reader *reader, struct constant_pool *pool,
                         const char *what)
{
    members->count = reader_u2(reader);
    members->items = arena_take(pool->arena, members->count * sizeof *members->items);
    for (unsigned i = 0; i < members->count; i++) {
        struct class_member *member = &members->items[i];
        const uint8_t *start = reader->next;

        member->flags = reader_u2(reader);
        member->name_index = reader_u2(reader);
        member->descriptor_index = reader_u2(reader);
        member->attributes = attribute_list_read(reader);
        if (reader->failed)
            break;
        member->whole = reader_since(reader, start);
        member->name = pool_text(pool, member->name_index);
        member->descriptor = pool_text(pool, member->descriptor_index);
    }
    if (reader->failed)
        return damage_note(pool->damage, "it is cut short in the %s", what);
    return !pool->damage->found;
}

bool class_file_read(struct class_file *file, struct span bytes, struct arena *arena, struct damage *damage)
{
    struct reader reader = reader_of(bytes);

    *file = (struct class_file){.name = ""};
    if (!read_version(file, &reader, damage) || !pool_read(&file->pool, &reader, arena, damage) ||
        !read_header(file, &reader) || !read_members(&file->fields, &reader, &file->pool, "fields") ||
        !read_members(&file->methods, &reader, &file->pool, "methods"))
        return false;

    file->attributes = attribute_list_read(&reader);
    if (reader.failed)
        return damage_note(damage, "it is cut short in the attributes");
    if (reader.left)
        return damage_note(damage, "it has %zu bytes after its end", reader.left);
    return true;
}
