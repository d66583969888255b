/*
 * The manifest's fields as data. Writing, reading and freeing a manifest all walk these tables, so a
 * new field is a member of struct manifest, a line in manifest_fields.c and a row in docs/format.md.
 */
#pragma once

#include "schedules/manifest.h"

enum field_type {
    FIELD_TEXT,          /* char *, never NULL once read */
    FIELD_OPTIONAL_TEXT, /* char *, or NULL */
    FIELD_TEXT_LIST,     /* struct string_list */
    FIELD_FLAG,          /* bool */
    FIELD_INT,           /* int */
    FIELD_NUMBER32,      /* uint32_t */
    FIELD_NUMBER64,      /* uint64_t */
    FIELD_HASH32,        /* uint32_t, in hexadecimal */
    FIELD_HASH64,        /* uint64_t, in hexadecimal */
    FIELD_THREAD,        /* uint32_t, or THREAD_NONE */
    FIELD_OUTCOME,       /* enum outcome */
    FIELD_SITE_KIND,     /* enum site_kind */
    FIELD_TABLE,         /* a pointer to rows, each with fields of its own */
};

/* A list of fields ends with one that has no key. */
struct field {
    const char *key;
    enum field_type type;
    size_t offset;
    const struct field_table *table;
};

struct field_table {
    const struct field *columns;
    size_t row_size;
    /* Where the row count lies in the struct that holds the table. */
    size_t count_offset;
    size_t limit;
    /* Leading rows that every manifest has, which are neither stored nor freed. */
    size_t builtin_rows;
};

extern const struct field manifest_fields[];

static inline void *field_place(const struct field *field, const void *owner)
{
    return (char *)owner + field->offset;
}

/* These take a field that is a table. */
char *field_rows(const struct field *field, const void *owner);
size_t field_row_count(const struct field *field, const void *owner);
void *field_row(const struct field *field, const void *owner, size_t index);

/* Returns the new row, zeroed. */
void *field_add_row(const struct field *field, void *owner);
