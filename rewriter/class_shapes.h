/*
 * What the rewriter knows about classes other than the one in hand: their supertypes and fields.
 *
 * Whether a field is volatile is written only in the class that declares it, which may not be
 * loaded yet. So shapes come from classes already rewritten, or else from a source of class files.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Returns the class file that `loader` would use for `name`, for the caller to free, or NULL. */
typedef uint8_t *class_source_fn(void *context, uint64_t loader, const char *name, size_t *size);

struct class_shapes;

/* `source` may be NULL. It is called from any thread that rewrites. */
struct class_shapes *class_shapes_new(class_source_fn *source, void *context);
void class_shapes_free(struct class_shapes *shapes);
