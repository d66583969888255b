/*
 * Writes one JSON object to a file as it goes, so memory does not grow with its size.
 *
 * The output is ASCII whatever the strings hold. Bytes that are not UTF-8 appear as the text \xNN, as
 * they do on a terminal. A key is NULL inside an array.
 */
#pragma once

#include "common/error.h"
#include "common/string_list.h"

#include <stdint.h>

struct json;

/* Opens the outer object. With a NULL path, everything written is discarded. */
struct json *json_create(const char *path, struct error *error);

/* The same, for a script element of an HTML file: without white space or any "<". The file stays open. */
struct json *json_embed(FILE *file);

/* Closes whatever is still open, and frees the writer. */
bool json_finish(struct json *json, struct error *error);

/* NULL gives null. */
void json_string(struct json *json, const char *key, const char *text);
/* The text as text_escape() gives it, for a reader who is to see what it holds. */
void json_shown(struct json *json, const char *key, const char *text);
void json_strings(struct json *json, const char *key, const struct string_list *list);
void json_boolean(struct json *json, const char *key, bool truth);
void json_unsigned(struct json *json, const char *key, uint64_t number);
void json_signed(struct json *json, const char *key, int64_t number);
void json_numbers(struct json *json, const char *key, const int64_t *numbers, size_t count);
void json_seconds(struct json *json, const char *key, uint64_t milliseconds);

void json_begin_object(struct json *json, const char *key);
void json_begin_array(struct json *json, const char *key);

/* Ends the innermost object or array. */
void json_end(struct json *json);
