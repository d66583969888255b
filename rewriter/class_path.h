/*
 * Finds class files by name without a JVM: in a JDK's run-time image, and on a class path.
 * Nothing is opened until it is needed, and any thread may ask.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct class_path;

/* `entries` is a colon-separated list of jars and folders. Either argument may be NULL. */
struct class_path *class_path_new(const char *java_home, const char *entries);
void class_path_free(struct class_path *path);

/* `name` has slashes and no suffix. These return bytes for the caller to free, or NULL. */
uint8_t *class_path_read_jdk(struct class_path *path, const char *name, size_t *size);
uint8_t *class_path_read_program(struct class_path *path, const char *name, size_t *size);
