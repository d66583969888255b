/* The stacks, places and source lines of a page: only those that its steps use, under numbers of its own. */
#pragma once

#include "page/sources.h"
#include "report/json.h"

/* A zeroed one is empty. */
struct code_data {
    struct numbering {
        const void **items;
        size_t count;
        size_t capacity;
        struct table ids;
    } frames, places;
};

/* The frame's id in the page, which is above its caller's, or 0 for NULL. */
uint32_t code_data_add(struct code_data *code, const struct timeline_frame *frame);

/* Call this while the frames last. It fills `sources`. */
void code_data_write(const struct code_data *code, struct json *json, const struct string_list *folders,
                     struct sources *sources);

void code_data_free(struct code_data *code);
