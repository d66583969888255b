#include "rewriter/arena.h"

#include "common/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
/* A block for each allocation lets the sanitizer see overruns. */
enum {
    BLOCK_SIZE = 0,
    ALIGNMENT = 1
};
#else
/* Enough for most classes, and small enough that malloc does not turn to mmap. */
enum {
    BLOCK_SIZE = 32 * 1024,
    ALIGNMENT = 8
};
#endif

struct arena_block {
    struct arena_block *older;
    size_t size;
    char bytes[];
};

static void add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = memory_resize(NULL, 1, sizeof *block + size);

    block->older = arena->newest;
    block->size = size;
    *arena = (struct arena){block, block->bytes, size};
}

void *arena_take(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->newest || size > arena->left)
        add_block(arena, size > BLOCK_SIZE ? size : BLOCK_SIZE);

    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

void *arena_new(struct arena *arena, size_t count, size_t size)
{
    return memset(arena_take(arena, count * size), 0, count * size);
}

char *arena_text(struct arena *arena, const void *text, size_t length)
{
    char *copy = arena_take(arena, length + 1);

    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);

    char *text = arena_take(arena, size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void arena_clear(struct arena *arena)
{
    struct arena_block *block = arena->newest;

    if (block && !block->older && block->size == BLOCK_SIZE)
        *arena = (struct arena){block, block->bytes, block->size};
    else
        arena_free(arena);
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}
