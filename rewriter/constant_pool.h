/*
 * A class's constant pool (JVMS 4.4): the original entries, and those appended after them.
 *
 * Entries never move, so whatever the rewriter does not understand can be copied as it is.
 */
#pragma once

#include "rewriter/bytes.h"
#include "rewriter/damage.h"

enum constant_tag {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT,
    CONSTANT_LONG,
    CONSTANT_DOUBLE,
    CONSTANT_CLASS,
    CONSTANT_STRING,
    CONSTANT_FIELD,
    CONSTANT_METHOD,
    CONSTANT_INTERFACE_METHOD,
    CONSTANT_NAME_AND_TYPE,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE,
    CONSTANT_DYNAMIC,
    CONSTANT_INVOKE_DYNAMIC,
    CONSTANT_MODULE,
    CONSTANT_PACKAGE,
};

struct constant_pool {
    struct arena *arena;
    struct damage *damage;
    struct span original;
    struct constant *constants;
    /* Both counts include the unused entry 0. */
    uint32_t original_count;
    uint32_t count;
    uint16_t this_class;

    struct writer added;
    /* A hash table of the added entries, so that each is added once. */
    struct added_constant *slots;
    size_t slot_count;
    /* An entry did not fit. Whoever asked for it got index 0, and must discard what it was building. */
    bool overflowed;
};

/* A field or a method, as an instruction names it. */
struct member_ref {
    const char *owner;
    const char *name;
    const char *descriptor;
};

bool pool_read(struct constant_pool *pool, struct reader *reader, struct arena *arena, struct damage *damage);

/* These read original entries. For a wrong index they note damage and return empty strings. */
const char *pool_text(struct constant_pool *pool, uint16_t index);
const char *pool_class_name(struct constant_pool *pool, uint16_t index);
struct member_ref pool_field(struct constant_pool *pool, uint16_t index);
struct member_ref pool_method(struct constant_pool *pool, uint16_t index);
const char *pool_call_site_descriptor(struct constant_pool *pool, uint16_t index);

/* An original entry as it stands. For a wrong index its tag is 0. */
struct constant_view {
    uint8_t tag;
    /* The entries that it refers to, or the halves of a number. */
    uint16_t first;
    uint16_t second;
    /* Those of a text, a long or a double. */
    struct span bytes;
};
struct constant_view pool_view(const struct constant_pool *pool, uint16_t index);

uint16_t pool_add_text(struct constant_pool *pool, const char *text);
uint16_t pool_add_integer(struct constant_pool *pool, uint32_t value);
uint16_t pool_add_class(struct constant_pool *pool, const char *name);
uint16_t pool_add_method(struct constant_pool *pool, struct member_ref method);
