/*
 * Finds the source files of a timeline's places.
 *
 * A timeline may come from a stranger, and a page is made to be passed on. So no name from a timeline is
 * ever opened. The folders that the user chose are walked, without links and hidden folders, and a file
 * there counts only if its name is that of a place's file, ends as source code does, and it declares the
 * place's package. Where files that differ would do, none is taken, since the wrong lines would mislead.
 */
#pragma once

#include "common/string_list.h"
#include "common/table.h"
#include "timeline/timeline.h"

struct source {
    /* From 1, among those that sources_find() found. */
    uint32_t id;
    /* From the folder in which it was found. */
    char *path;
    /* Without their endings. Line N is item N - 1. */
    struct string_list lines;

    uint64_t hash;
    bool is_ambiguous;
};

/* A zeroed one is empty. */
struct sources {
    struct source **found;
    size_t found_count;
    /* The names of the files that were left out for having rivals. */
    struct string_list ambiguous;
    /* The walk stopped at its limit. */
    bool is_incomplete;

    struct table wanted;
    struct table file_names;
    size_t found_capacity;
};

void sources_want(struct sources *sources, const struct timeline_place *place);

/* Looks for all that is wanted, once. Whatever cannot be read is passed over. */
void sources_find(struct sources *sources, const struct string_list *folders);

/* The place's file, or NULL. */
const struct source *sources_get(const struct sources *sources, const struct timeline_place *place);

void sources_free(struct sources *sources);
