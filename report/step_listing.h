/* A timeline's steps, one a line. */
#pragma once

#include "common/string_list.h"
#include "report/json.h"
#include "report/terminal.h"
#include "timeline/reader.h"

/* Each list holds globs, and an empty one lets everything through. */
struct step_filter {
    /* Over a thread's name. A number is also taken for its index. */
    const struct string_list *threads;
    /* Over a lock's name, field or class. */
    const struct string_list *locks;
};

/* Prints them, and adds them to the JSON as "steps". Fails if a filter matches nothing. */
bool step_listing_print(const struct terminal *terminal, struct json *json, const char *timeline,
                        struct step_filter filter, struct error *error);

/* When a step happened: its event's number, or without those the seconds since `began`. The caller frees it.
 */
char *step_moment_text(const struct timeline_reader *reader, const struct timeline_step *step,
                       uint64_t began);
const char *step_moment_heading(const struct timeline_reader *reader);

/* The members of a step's JSON object, with `text` for what it does. */
void step_add_json(struct json *json, const struct timeline_reader *reader, const struct timeline_step *step,
                   const char *text);

/* Adds "class", "method", "file" and "line" as an object, or nothing for NULL. */
void place_add_json(struct json *json, const char *key, const struct timeline_place *place);
