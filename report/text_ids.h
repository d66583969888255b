/* Numbers texts from 1, so that a file need hold each only once. A zeroed one is empty. */
#pragma once

#include "common/string_list.h"
#include "common/table.h"

struct text_ids {
    /* As text_escape() gives them. The one with id N is item N - 1. */
    struct string_list texts;
    size_t bytes;
    struct table ids;
};

/* 0 if the text has not been added. */
uint32_t text_ids_find(const struct text_ids *ids, const char *text);

/* Adds the text unless it is there. */
uint32_t text_ids_add(struct text_ids *ids, const char *text);

void text_ids_free(struct text_ids *ids);
