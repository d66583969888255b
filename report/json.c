#include "report/json.h"

#include "common/memory.h"
#include "common/text.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEPTH_LIMIT = 8,
    INDENT = 2,
    HIGH_SURROGATES = 0xd800,
    LOW_SURROGATES = 0xdc00,
    SURROGATE_BITS = 10,
    FIRST_SUPPLEMENTARY = 0x10000,
};

struct json {
    /* NULL when the output is discarded. */
    FILE *file;
    char *path;
    /* The closing bracket of each open object and array. */
    char closers[DEPTH_LIMIT];
    int depth;
    bool is_empty;
    bool is_embedded;
};

static void put_character(const struct json *json, uint32_t character)
{
    FILE *file = json->file;

    if (character == '"' || character == '\\') {
        fprintf(file, "\\%c", (int)character);
    } else if (character == '\n') {
        fputs("\\n", file);
    } else if (character >= ' ' && character <= '~' && !(character == '<' && json->is_embedded)) {
        fputc((int)character, file);
    } else if (character < FIRST_SUPPLEMENTARY) {
        fprintf(file, "\\u%04" PRIx32, character);
    } else {
        character -= FIRST_SUPPLEMENTARY;
        put_character(json, HIGH_SURROGATES + (character >> SURROGATE_BITS));
        put_character(json, LOW_SURROGATES + character % (1 << SURROGATE_BITS));
    }
}

static void put_text(const struct json *json, const char *text);

/* Puts the bytes up to the next UTF-8 character, and returns how many there were. */
static size_t put_stray_bytes(const struct json *json, const char *text)
{
    uint32_t character;
    size_t length = 1;

    while (text[length] && !text_decode(text + length, &character))
        length++;
    char *stray = memcpy(memory_new(length + 1, 1), text, length);
    char *escaped = text_escape(stray);

    put_text(json, escaped);
    free(escaped);
    free(stray);
    return length;
}

static void put_text(const struct json *json, const char *text)
{
    while (*text) {
        uint32_t character;
        size_t length = text_decode(text, &character);

        if (length)
            put_character(json, character);
        text += length ? length : put_stray_bytes(json, text);
    }
}

static void put_quoted(const struct json *json, const char *text)
{
    fputc('"', json->file);
    put_text(json, text);
    fputc('"', json->file);
}

static void put_break(const struct json *json)
{
    if (!json->is_embedded)
        fprintf(json->file, "\n%*s", json->depth * INDENT, "");
}

/* Puts what comes before a value. Returns false if the value is to be discarded. */
static bool begin_value(struct json *json, const char *key)
{
    if (!json->file)
        return false;
    if (json->depth > 0) {
        if (!json->is_empty)
            fputc(',', json->file);
        put_break(json);
    }
    json->is_empty = false;
    if (key) {
        put_quoted(json, key);
        fputs(": ", json->file);
    }
    return true;
}

static void begin_container(struct json *json, const char *key, char opener, char closer)
{
    if (!begin_value(json, key))
        return;
    assert(json->depth < DEPTH_LIMIT);
    fputc(opener, json->file);
    json->closers[json->depth++] = closer;
    json->is_empty = true;
}

void json_begin_object(struct json *json, const char *key)
{
    begin_container(json, key, '{', '}');
}

void json_begin_array(struct json *json, const char *key)
{
    begin_container(json, key, '[', ']');
}

void json_end(struct json *json)
{
    if (!json->file)
        return;
    json->depth--;
    if (!json->is_empty)
        put_break(json);
    fputc(json->closers[json->depth], json->file);
    json->is_empty = false;
}

struct json *json_create(const char *path, struct error *error)
{
    FILE *file = path ? fopen(path, "we") : NULL;

    if (path && !file) {
        error_set(error, "cannot write %s: %s", path, strerror(errno));
        return NULL;
    }
    struct json *json = memory_new(1, sizeof *json);
    json->file = file;
    json->path = path ? memory_string(path) : NULL;
    json_begin_object(json, NULL);
    return json;
}

struct json *json_embed(FILE *file)
{
    struct json *json = memory_new(1, sizeof *json);

    json->file = file;
    json->is_embedded = true;
    json_begin_object(json, NULL);
    return json;
}

bool json_finish(struct json *json, struct error *error)
{
    bool written = true;

    while (json->depth > 0)
        json_end(json);
    if (json->file && !json->is_embedded) {
        fputc('\n', json->file);
        written = !ferror(json->file);
        if (fclose(json->file) != 0 || !written)
            written = error_set(error, "cannot write %s: %s", json->path, strerror(errno));
    }
    free(json->path);
    free(json);
    return written;
}

void json_string(struct json *json, const char *key, const char *text)
{
    if (!begin_value(json, key))
        return;
    if (text)
        put_quoted(json, text);
    else
        fputs("null", json->file);
}

void json_shown(struct json *json, const char *key, const char *text)
{
    char *escaped = text_escape(text);

    json_string(json, key, escaped);
    free(escaped);
}

void json_strings(struct json *json, const char *key, const struct string_list *list)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < list->count; i++)
        json_string(json, NULL, list->items[i]);
    json_end(json);
}

void json_boolean(struct json *json, const char *key, bool truth)
{
    if (begin_value(json, key))
        fputs(truth ? "true" : "false", json->file);
}

void json_unsigned(struct json *json, const char *key, uint64_t number)
{
    if (begin_value(json, key))
        fprintf(json->file, "%" PRIu64, number);
}

void json_signed(struct json *json, const char *key, int64_t number)
{
    if (begin_value(json, key))
        fprintf(json->file, "%" PRId64, number);
}

void json_numbers(struct json *json, const char *key, const int64_t *numbers, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_signed(json, NULL, numbers[i]);
    json_end(json);
}

void json_seconds(struct json *json, const char *key, uint64_t milliseconds)
{
    if (begin_value(json, key))
        fprintf(json->file, "%.3f", (double)milliseconds / 1e3);
}
