#include "common/string_list.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

void string_list_add(struct string_list *list, const char *text)
{
    /* The list stores no capacity: it doubles whenever its count reaches a power of two. */
    if ((list->count & (list->count - 1)) == 0)
        list->items = memory_resize(list->items, 2 * list->count + 2, sizeof *list->items);
    list->items[list->count++] = memory_string(text);
    list->items[list->count] = NULL;
}

void string_list_add_words(struct string_list *list, const char *text)
{
    char *words = memory_string(text);
    char *rest;

    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        string_list_add(list, word);
    free(words);
}

void string_list_free(struct string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct string_list){0};
}
