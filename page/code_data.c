#include "page/code_data.h"

#include "common/memory.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* The lines on each side of a place. */
    CONTEXT_LINES = 4,
    LINE_BYTES_LIMIT = 300,
};

static uint32_t id_of(const struct numbering *numbering, const void *item)
{
    return (uint32_t)(uintptr_t)table_get(&numbering->ids, (uintptr_t)item);
}

static uint32_t add(struct numbering *numbering, const void *item)
{
    numbering->items = memory_grow(numbering->items, &numbering->capacity, numbering->count + 1, sizeof item);
    numbering->items[numbering->count++] = item;
    table_put(&numbering->ids, (uintptr_t)item, (void *)(uintptr_t)numbering->count);
    return (uint32_t)numbering->count;
}

uint32_t code_data_add(struct code_data *code, const struct timeline_frame *frame)
{
    uint32_t id = id_of(&code->frames, frame);

    if (id || !frame)
        return id;
    code_data_add(code, frame->caller);
    if (!id_of(&code->places, frame->place))
        add(&code->places, frame->place);
    return add(&code->frames, frame);
}

static void write_frames(const struct code_data *code, struct json *json)
{
    json_begin_array(json, "frames");
    for (size_t i = 0; i < code->frames.count; i++) {
        const struct timeline_frame *frame = code->frames.items[i];
        const int64_t row[] = {id_of(&code->places, frame->place), id_of(&code->frames, frame->caller)};

        json_numbers(json, NULL, row, COUNT_OF(row));
    }
    json_end(json);
}

static void write_place(struct json *json, const struct timeline_place *place, const struct source *source)
{
    char *method = memory_format("%s.%s", place->class_name, place->method_name);
    char *at = timeline_place_text(place);

    json_begin_object(json, NULL);
    json_shown(json, "method", method);
    json_shown(json, "at", at);
    json_unsigned(json, "line", place->line);
    json_boolean(json, "isUser", place->origin == CODE_USER);
    json_boolean(json, "isJdk", place->origin == CODE_JDK);
    json_unsigned(json, "source", source ? source->id : 0);
    json_end(json);
    free(at);
    free(method);
}

static void write_line(struct json *json, size_t number, const char *line)
{
    char key[sizeof "18446744073709551615"];
    char *start = memory_format("%.*s", LINE_BYTES_LIMIT, line);
    char *escaped = text_escape_lines(start);

    snprintf(key, sizeof key, "%zu", number);
    json_string(json, key, escaped);
    free(escaped);
    free(start);
}

static uint64_t line_key(const struct source *source, int64_t line)
{
    return (uint64_t)source->id << 32 | (uint32_t)line;
}

static void write_source(struct json *json, const struct source *source, const struct table *shown_lines)
{
    json_begin_object(json, NULL);
    json_shown(json, "path", source->is_ambiguous ? "" : source->path);
    json_begin_object(json, "lines");
    for (size_t line = 1; line <= source->lines.count; line++)
        if (table_get(shown_lines, line_key(source, line)))
            write_line(json, line, source->lines.items[line - 1]);
    json_end(json);
    json_end(json);
}

void code_data_write(const struct code_data *code, struct json *json, const struct string_list *folders,
                     struct sources *sources)
{
    struct table shown_lines = {0};

    for (size_t i = 0; i < code->places.count; i++)
        sources_want(sources, code->places.items[i]);
    sources_find(sources, folders);

    write_frames(code, json);
    json_begin_array(json, "places");
    for (size_t i = 0; i < code->places.count; i++) {
        const struct timeline_place *place = code->places.items[i];
        const struct source *source = sources_get(sources, place);

        write_place(json, place, source);
        for (int offset = -CONTEXT_LINES; source && offset <= CONTEXT_LINES; offset++)
            table_put(&shown_lines, line_key(source, (int64_t)place->line + offset), sources);
    }
    json_end(json);
    json_unsigned(json, "contextLines", CONTEXT_LINES);
    json_begin_array(json, "sources");
    for (size_t i = 0; i < sources->found_count; i++)
        write_source(json, sources->found[i], &shown_lines);
    json_end(json);
    table_free(&shown_lines, NULL);
}

void code_data_free(struct code_data *code)
{
    free(code->frames.items);
    free(code->places.items);
    table_free(&code->frames.ids, NULL);
    table_free(&code->places.ids, NULL);
}
