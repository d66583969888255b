#include "common/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 8
};

static void *checked(void *block)
{
    if (!block) {
        fputs("reweave: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *memory_new(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *memory_aligned(size_t alignment, size_t size)
{
    return memset(checked(aligned_alloc(alignment, size)), 0, size);
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, count ? count : 1, size));
}

char *memory_string(const char *text)
{
    return checked(strdup(text));
}

char *memory_format(const char *format, ...)
{
    char *text;
    va_list args;

    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}

void *memory_grow(void *array, size_t *capacity, size_t needed, size_t size)
{
    if (array && needed <= *capacity)
        return array;

    size_t grown = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    if (grown < needed)
        grown = needed;
    char *items = memory_resize(array, grown, size);
    memset(items + *capacity * size, 0, (grown - *capacity) * size);
    *capacity = grown;
    return items;
}
