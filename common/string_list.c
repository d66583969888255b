#include "common/string_list.h"

#include "common/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

void string_list_take(struct string_list *list, char *text)
{
    /* The list stores no capacity: it doubles whenever its count reaches a power of two. */
    if ((list->count & (list->count - 1)) == 0)
        list->items = memory_resize(list->items, 2 * list->count + 2, sizeof *list->items);
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void string_list_add(struct string_list *list, const char *text)
{
    string_list_take(list, memory_string(text));
}

void string_list_add_words(struct string_list *list, const char *text)
{
    char *words = memory_string(text);
    char *rest;

    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        string_list_add(list, word);
    free(words);
}

struct string_list string_list_split(const char *text, char separator)
{
    struct string_list parts = {0};

    for (const char *end;; text = end + 1) {
        end = strchrnul(text, separator);
        string_list_take(&parts, memory_format("%.*s", (int)(end - text), text));
        if (!*end)
            return parts;
    }
}

char *string_list_join(const struct string_list *list, const char *separator)
{
    size_t size = 1;

    for (size_t i = 0; i < list->count; i++)
        size += strlen(list->items[i]) + strlen(separator);
    char *joined = memory_new(size, 1);
    char *end = joined;

    for (size_t i = 0; i < list->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), list->items[i]);
    return joined;
}

const char *string_list_match(const struct string_list *list, const char *glob)
{
    for (size_t i = 0; i < list->count; i++)
        if (fnmatch(glob, list->items[i], 0) == 0)
            return list->items[i];
    return NULL;
}

void string_list_free(struct string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct string_list){0};
}
