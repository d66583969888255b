#include "common/memory.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 8
};

static void *_Atomic reserve;
static _Atomic bool *reserve_is_spent;

void memory_keep_reserve(size_t size, _Atomic bool *is_spent)
{
    reserve_is_spent = is_spent;
    reserve = malloc(size);
}

static void spend_reserve(void)
{
    free(atomic_exchange(&reserve, NULL));
    if (reserve_is_spent)
        *reserve_is_spent = true;
}

#define ALLOCATE(call) checked((call) ?: (spend_reserve(), (call)))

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
    return ALLOCATE(calloc(count ? count : 1, size));
}

void *memory_aligned(size_t alignment, size_t size)
{
    return memset(ALLOCATE(aligned_alloc(alignment, size)), 0, size);
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return ALLOCATE(reallocarray(block, count ? count : 1, size));
}

char *memory_string(const char *text)
{
    return ALLOCATE(strdup(text));
}

static char *format_once(const char *format, va_list args)
{
    char *text;
    va_list copy;

    va_copy(copy, args);
    int length = vasprintf(&text, format, copy);
    va_end(copy);
    return length < 0 ? NULL : text;
}

char *memory_format(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = ALLOCATE(format_once(format, args));
    va_end(args);
    return text;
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

FILE *memory_text_open(struct memory_text *text)
{
    return text->out = ALLOCATE(open_memstream(&text->text, &text->size));
}

char *memory_text_close(struct memory_text *text)
{
    return checked(fclose(text->out) == 0 ? text->text : NULL);
}
