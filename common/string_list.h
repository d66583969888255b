/* A list of strings that owns them. A zeroed one is empty. */
#pragma once

#include <stddef.h>

struct string_list {
    /* Followed by NULL, unless the list is empty. */
    char **items;
    size_t count;
};

/* Adds a copy. */
void string_list_add(struct string_list *list, const char *text);

/* Adds each word of a text that has spaces between them. */
void string_list_add_words(struct string_list *list, const char *text);

void string_list_free(struct string_list *list);
