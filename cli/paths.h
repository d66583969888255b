/* File names that stay right when a JVM runs in another directory. The caller frees the results. */
#pragma once

#include "common/error.h"

#include <sys/types.h>

#include <stddef.h>

char *path_current_directory(struct error *error);

/* The file need not exist, and links are not followed. */
char *path_absolute(const char *path, struct error *error);

/* `other` may be NULL. */
bool path_is_same_file(const char *path, const char *other);

bool path_is_regular(const char *path);

/* True if the folder is the root of a working copy of Git, Mercurial or Subversion. */
bool path_is_checkout(const char *folder);

/* All of a file or a pipe, followed by a zero that `size` does not count. */
char *path_read_file(const char *path, size_t limit, size_t *size, struct error *error);

/* A name in the user's temporary folder, for mkstemp() or mkdtemp(). It is relative if $TMPDIR is. */
char *path_temporary_template(void);

/*
 * Opens a file, and returns a plain name under /proc by which a child can open it too, for as long as
 * `*descriptor` stays open. That is -1 after a failure.
 */
char *path_hold_open(const char *path, int *descriptor, struct error *error);

/* Makes the folders up to the last slash. What went wrong, if anything, shows when the file is opened. */
void path_make_parents(const char *path, mode_t mode);
