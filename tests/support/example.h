/*
 * The Java programs in examples/java/, tests/java/ and tests/support/java/, by their main class.
 *
 * A test that includes this header is not a unit test: `make SANITIZE=1 test` leaves it out.
 */
#pragma once

#include "common/string_list.h"
#include "tests/support/jdk.h"

#include <stdbool.h>

/* The programs in a folder such as "examples/java/witness", sorted. There is at least one. */
struct string_list example_list(const char *folder);

/* The text after "// key: " in the program's source, for the caller to free, or NULL. */
char *example_property(const char *name, const char *key);

bool example_runs_on(const char *name, const struct jdk *jdk);

/* Its classes and its jars, as absolute paths. The caller frees it. */
char *example_class_path(const char *name);

/* Appends "-cp CLASS_PATH NAME" to a command. */
void example_add_arguments(struct string_list *command, const char *name);
