/*
 * What the rewriter knows about classes other than the one in hand: their supertypes and fields.
 *
 * Whether a field is volatile is written only in the class that declares it, which may not be
 * loaded yet. So shapes come from classes already rewritten, or else from a source of class files.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns the class file that `loader` would use for `name`, for the caller to free, or NULL. */
typedef uint8_t *class_source_fn(void *context, uint64_t loader, const char *name, size_t *size);

struct class_shapes;

/* `source` may be NULL. It is called from any thread that rewrites. */
struct class_shapes *class_shapes_new(class_source_fn *source, void *context);
void class_shapes_free(struct class_shapes *shapes);

struct class_file; /* rewriter/class_file.h */
struct member_ref; /* rewriter/constant_pool.h */
struct class_shape;

/* Notes a class that `loader` is defining. The result lives as long as `shapes`. */
const struct class_shape *class_shapes_add(struct class_shapes *shapes, uint64_t loader,
                                           const struct class_file *file, bool is_jdk);

/* True if the name belongs to the JDK by its package, or else because the JDK has defined it. */
bool class_shapes_is_jdk(struct class_shapes *shapes, uint64_t loader, const char *name);

struct resolved_field {
    /* The class that declares it. The string lives as long as the shapes. */
    const char *declarer;
    uint16_t flags;
};

/* Resolves a field that the class `user` names, as JVMS 5.4.3.2 does. False if no known shape has it. */
bool class_shapes_resolve_field(struct class_shapes *shapes, uint64_t loader, const struct class_shape *user,
                                const struct member_ref *field, bool is_static, struct resolved_field *found);
