/* File names that stay right when a JVM runs in another directory. The caller frees the results. */
#pragma once

#include "common/error.h"

char *path_current_directory(struct error *error);

/* The file need not exist, and links are not followed. */
char *path_absolute(const char *path, struct error *error);

/* A name in the user's temporary folder, for mkstemp() or mkdtemp(). It is relative if $TMPDIR is. */
char *path_temporary_template(void);

/*
 * Opens a file, and returns a plain name under /proc by which a child can open it too, for as long as
 * `*descriptor` stays open. That is -1 after a failure.
 */
char *path_hold_open(const char *path, int *descriptor, struct error *error);
