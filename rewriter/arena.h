/*
 * An arena: many small allocations that are freed together. A zeroed one is empty.
 *
 * The rewriter keeps one for the class in hand and one for the method in hand, so that no failure
 * path has anything to free.
 */
#pragma once

#include <stddef.h>

struct arena {
    struct arena_block *newest;
    char *next;
    size_t left;
};

/* The memory is not cleared. */
void *arena_take(struct arena *arena, size_t size) __attribute__((returns_nonnull));

/* Returns a zeroed array. */
void *arena_new(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

/* Copies `length` characters and ends them with a NUL. */
char *arena_text(struct arena *arena, const void *text, size_t length) __attribute__((returns_nonnull));
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((returns_nonnull, format(printf, 2, 3)));

/* Ends the life of every allocation, but may keep memory for the next ones. */
void arena_clear(struct arena *arena);
void arena_free(struct arena *arena);
