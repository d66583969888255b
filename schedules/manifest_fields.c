#include "schedules/manifest_fields.h"

#include "common/memory.h"
#include "schedules/limits.h"

#include <string.h>

#define FIELD(owner, member, field_type)                                                                     \
    {                                                                                                        \
        .key = #member, .type = field_type, .offset = offsetof(struct owner, member)                         \
    }
#define TABLE(member, rows)                                                                                  \
    {                                                                                                        \
        .key = #member, .type = FIELD_TABLE, .offset = offsetof(struct manifest, member), .table = &rows     \
    }

static const struct field thread_columns[] = {
    FIELD(manifest_thread, name, FIELD_TEXT),
    FIELD(manifest_thread, parent, FIELD_THREAD),
    FIELD(manifest_thread, events, FIELD_NUMBER64),
    {0},
};

static const struct field site_columns[] = {
    FIELD(site, kind, FIELD_SITE_KIND),     FIELD(site, hash, FIELD_HASH32),
    FIELD(site, class_name, FIELD_TEXT),    FIELD(site, method_name, FIELD_TEXT),
    FIELD(site, source_file, FIELD_TEXT),   FIELD(site, line, FIELD_NUMBER32),
    FIELD(site, owner, FIELD_TEXT),         FIELD(site, member, FIELD_TEXT),
    FIELD(site, descriptor, FIELD_TEXT),    FIELD(site, is_static, FIELD_FLAG),
    FIELD(site, is_unresolved, FIELD_FLAG), {0},
};

static const struct field class_columns[] = {
    FIELD(manifest_class, name, FIELD_TEXT),
    FIELD(manifest_class, hash, FIELD_HASH64),
    FIELD(manifest_class, outline, FIELD_TEXT),
    {0},
};

static const struct field exception_columns[] = {
    FIELD(manifest_exception, thread, FIELD_THREAD),
    FIELD(manifest_exception, description, FIELD_TEXT),
    {0},
};

static const struct field_table thread_table = {
    .columns = thread_columns,
    .row_size = sizeof(struct manifest_thread),
    .count_offset = offsetof(struct manifest, thread_count),
    .limit = LIMIT_THREADS,
};

static const struct field_table site_table = {
    .columns = site_columns,
    .row_size = sizeof(struct site),
    .count_offset = offsetof(struct manifest, site_count),
    .limit = LIMIT_SITES,
    .builtin_rows = SITE_FIRST_REWRITTEN,
};

static const struct field_table class_table = {
    .columns = class_columns,
    .row_size = sizeof(struct manifest_class),
    .count_offset = offsetof(struct manifest, class_count),
    .limit = LIMIT_CLASSES,
};

static const struct field_table exception_table = {
    .columns = exception_columns,
    .row_size = sizeof(struct manifest_exception),
    .count_offset = offsetof(struct manifest, exception_count),
    .limit = LIMIT_EXCEPTIONS,
};

const struct field manifest_fields[] = {
    FIELD(manifest, command, FIELD_TEXT_LIST),
    FIELD(manifest, directory, FIELD_TEXT),
    FIELD(manifest, java_version, FIELD_TEXT),
    FIELD(manifest, processors, FIELD_NUMBER32),
    FIELD(manifest, seed, FIELD_HASH64),
    FIELD(manifest, include, FIELD_TEXT_LIST),
    FIELD(manifest, exclude, FIELD_TEXT_LIST),
    FIELD(manifest, fields, FIELD_TEXT_LIST),
    FIELD(manifest, explored, FIELD_FLAG),
    FIELD(manifest, captured, FIELD_FLAG),
    FIELD(manifest, repeatable, FIELD_FLAG),
    FIELD(manifest, watched_milliseconds, FIELD_NUMBER64),
    FIELD(manifest, chaos, FIELD_FLAG),
    FIELD(manifest, inputs, FIELD_FLAG),
    FIELD(manifest, environment, FIELD_TEXT_LIST),
    FIELD(manifest, outcome, FIELD_OUTCOME),
    FIELD(manifest, exit_status, FIELD_INT),
    FIELD(manifest, cut_short, FIELD_OPTIONAL_TEXT),
    FIELD(manifest, lacks, FIELD_TEXT_LIST),
    FIELD(manifest, milliseconds, FIELD_NUMBER64),
    FIELD(manifest, events, FIELD_NUMBER64),
    FIELD(manifest, switches, FIELD_NUMBER64),
    FIELD(manifest, values, FIELD_NUMBER64),
    TABLE(exceptions, exception_table),
    TABLE(threads, thread_table),
    TABLE(sites, site_table),
    TABLE(classes, class_table),
    {0},
};

static size_t *count_place(const struct field *field, const void *owner)
{
    return (size_t *)((char *)owner + field->table->count_offset);
}

size_t field_row_count(const struct field *field, const void *owner)
{
    return *count_place(field, owner);
}

/* Tables point to rows of different types, which memcpy may read where a cast may not. */
char *field_rows(const struct field *field, const void *owner)
{
    char *rows;

    memcpy(&rows, field_place(field, owner), sizeof rows);
    return rows;
}

void *field_row(const struct field *field, const void *owner, size_t index)
{
    return field_rows(field, owner) + index * field->table->row_size;
}

void *field_add_row(const struct field *field, void *owner)
{
    size_t index = (*count_place(field, owner))++;

    /* A table stores no capacity: it doubles whenever its count reaches a power of two. */
    if ((index & (index - 1)) == 0) {
        char *rows = memory_resize(field_rows(field, owner), 2 * index + 1, field->table->row_size);
        memcpy(field_place(field, owner), &rows, sizeof rows);
    }
    return memset(field_row(field, owner, index), 0, field->table->row_size);
}
