/*
 * The outline of a class file (JVMS 4.1): its constant pool, its names, and where each member and
 * attribute lies. Nothing is copied, so the bytes must outlive it.
 */
#pragma once

#include "rewriter/constant_pool.h"

#define CLASS_FILE_MAGIC 0xCAFEBABEu

enum class_version {
    CLASS_VERSION_OLDEST = 45,
    CLASS_VERSION_CLASS_LITERALS = 49,
    CLASS_VERSION_STACK_MAPS = 50,
    CLASS_VERSION_NEWEST = 69,
    /* Java n has version n + 44. */
    CLASS_VERSION_JAVA_OFFSET = 44,
};

enum access_flag {
    ACC_PUBLIC = 0x0001,
    ACC_PRIVATE = 0x0002,
    ACC_STATIC = 0x0008,
    ACC_FINAL = 0x0010,
    ACC_SYNCHRONIZED = 0x0020,
    ACC_VOLATILE = 0x0040,
    /* On a method. */
    ACC_BRIDGE = 0x0040,
    ACC_TRANSIENT = 0x0080,
    ACC_NATIVE = 0x0100,
    ACC_INTERFACE = 0x0200,
    ACC_SYNTHETIC = 0x1000,
};

/* Attributes whose lengths have been checked. `bytes` leaves the count out. */
struct attribute_list {
    uint16_t count;
    struct span bytes;
};

struct attribute {
    uint16_t name_index;
    const char *name;
    struct span body;
};

/* A field or a method. */
struct class_member {
    uint16_t flags;
    uint16_t name_index;
    uint16_t descriptor_index;
    const char *name;
    const char *descriptor;
    struct attribute_list attributes;
    struct span whole;
};

struct member_list {
    uint16_t count;
    struct class_member *items;
};

struct class_file {
    uint16_t minor_version;
    uint16_t major_version;
    struct constant_pool pool;
    /* From the access flags to the last interface. */
    struct span header;
    uint16_t flags;
    const char *name;
    /* NULL for java/lang/Object and module descriptors. */
    const char *super_name;
    uint16_t interface_count;
    const char **interfaces;
    struct member_list fields;
    struct member_list methods;
    struct attribute_list attributes;
};

/* On failure `damage` has the cause, and `major_version` is set if the file got that far. */
bool class_file_read(struct class_file *file, struct span bytes, struct arena *arena, struct damage *damage);

/* Returns NULL if there is no such member. */
const struct class_member *member_list_find(const struct member_list *members, const char *name,
                                            const char *descriptor);

struct attribute_list attribute_list_read(struct reader *reader);

/* Steps through a reader over a list's bytes. */
bool attribute_next(struct reader *reader, struct constant_pool *pool, struct attribute *attribute);
bool attribute_find(struct attribute_list list, struct constant_pool *pool, const char *name,
                    struct span *body);
void attribute_write(struct writer *out, uint16_t name_index, struct span body);
