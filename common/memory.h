/*
 * Allocation that cannot fail: running out of memory aborts the process. A size that comes from
 * untrusted input must be checked against a stated limit before it gets here.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Sets this much aside. The first allocation to fail frees it, sets the flag and tries again. */
void memory_keep_reserve(size_t size, _Atomic bool *is_spent);

/* The first two return zeroed memory. */
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_aligned(size_t alignment, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_string(const char *text) __attribute__((returns_nonnull));
char *memory_format(const char *format, ...) __attribute__((returns_nonnull, format(printf, 1, 2)));

/* Grows an array, if need be, to hold `needed` items. The new items are zeroed. */
void *memory_grow(void *array, size_t *capacity, size_t needed, size_t size) __attribute__((returns_nonnull));

/* A string that is built by printing. Closing gives it to the caller to free. */
struct memory_text {
    FILE *out;
    char *text;
    size_t size;
};
FILE *memory_text_open(struct memory_text *text) __attribute__((returns_nonnull));
char *memory_text_close(struct memory_text *text) __attribute__((returns_nonnull));

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
