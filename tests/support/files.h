/* Scratch folders and whole files. Whatever goes wrong here fails the test. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A cmocka set-up and tear-down: `*state` is a new empty folder, which is later removed. */
int scratch_setup(void **state);
int scratch_teardown(void **state);
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_setup, scratch_teardown)

/* The same, and the test runs with that folder as the current one. */
int scratch_enter(void **state);
int scratch_leave(void **state);
#define scratch_test_inside(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

/* An absolute path within that folder. It lasts until the tear-down. */
const char *scratch_path(void **state, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Followed by a zero that `size`, which may be NULL, does not count. The caller frees it. */
void *file_read(const char *path, size_t *size);

/* These make the folders above the file as well. */
void file_write(const char *path, const void *bytes, size_t size);
void file_write_text(const char *path, const char *text);

bool file_exists(const char *path);

/* The rest of the first line that starts with `prefix`, for the caller to free, or NULL. */
char *file_find_line(const char *path, const char *prefix);
