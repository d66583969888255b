/*
 * A JDK's run-time image, lib/modules, which holds its classes.
 *
 * The format is private to each JDK, so the JDK's own libjimage.so reads it. That works inside a JVM,
 * however early, and also in a process that has none. Any thread may read.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct runtime_image;

/* NULL if there is no image there that this process can read. */
struct runtime_image *runtime_image_open(const char *java_home);
void runtime_image_close(struct runtime_image *image);

/* Class names have slashes and no suffix. The class itself need not exist. */
bool runtime_image_has_package_of(struct runtime_image *image, const char *class_name);

/* Returns bytes for the caller to free, or NULL. */
uint8_t *runtime_image_read(struct runtime_image *image, const char *class_name, size_t *size);

/* Calls `visit` for every class but the module descriptors. */
typedef void runtime_image_visitor(void *context, const char *module, const char *class_name);
void runtime_image_visit(struct runtime_image *image, runtime_image_visitor *visit, void *context);
