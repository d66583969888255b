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

/* Adds the text itself, which the list will free. */
void string_list_take(struct string_list *list, char *text);

/* Adds each word of a text that has spaces between them. */
void string_list_add_words(struct string_list *list, const char *text);

/* Empty parts count, so there is at least one, and joining them gives the text again. */
struct string_list string_list_split(const char *text, char separator);

/* The caller frees the text. */
char *string_list_join(const struct string_list *list, const char *separator);

/* The first item that matches, or NULL. */
const char *string_list_match(const struct string_list *list, const char *glob);

void string_list_free(struct string_list *list);
