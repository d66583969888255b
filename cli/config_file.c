#include "cli/config_file.h"

#include "cli/paths.h"
#include "cli/spelling.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum {
    /* Room for a class path of a thousand jars. */
    SIZE_LIMIT = 256 * 1024,
    /* Several times as many as there are options. */
    SETTING_LIMIT = 1000,
};

struct reader {
    struct config_file *file;
    const char *bytes;
    yaml_parser_t parser;
    yaml_event_t event;
    /* Where the event, or the fault, is. */
    size_t line;
    struct error *error;
};

#define ALIAS_ADVICE "a value that starts with * needs quotes, since YAML's aliases are not allowed here"

static bool explain_fault(struct reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    const char *context = parser->context ? parser->context : "";

    if (parser->error == YAML_READER_ERROR) {
        reader->line = 1;
        for (size_t i = 0; i < parser->problem_offset; i++)
            reader->line += reader->bytes[i] == '\n';
        return error_set(reader->error, "%s; save the file as UTF-8", parser->problem);
    }
    /* A missing colon or quote is noticed only further down. */
    reader->line = 1 + (parser->error == YAML_SCANNER_ERROR && *context ? parser->context_mark.line
                                                                        : parser->problem_mark.line);
    if (parser->buffer.pointer < parser->buffer.last && *parser->buffer.pointer == '\t') {
        reader->line = 1 + parser->problem_mark.line;
        return error_set(reader->error, "YAML does not allow a tab here; indent with spaces");
    }
    if (strstr(context, "alias"))
        return error_set(reader->error, ALIAS_ADVICE);
    return error_set(reader->error, "this is not valid YAML: %s%s%s", parser->problem, *context ? " " : "",
                     context);
}

static bool advance(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        return explain_fault(reader);
    reader->line = 1 + reader->event.start_mark.line;
    return reader->event.type != YAML_ALIAS_EVENT || error_set(reader->error, ALIAS_ADVICE);
}

/* The text of the event. Fails with `complaint` if it is something else. */
static const char *scalar(const struct reader *reader, const char *complaint)
{
    const yaml_event_t *event = &reader->event;

    if (event->type != YAML_SCALAR_EVENT) {
        error_set(reader->error, "%s", complaint);
        return NULL;
    }
    const char *text = (const char *)event->data.scalar.value;

    if (strlen(text) != event->data.scalar.length) {
        error_set(reader->error, "a text cannot hold a zero byte");
        return NULL;
    }
    bool is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);

    return is_null ? "" : text;
}

static bool add_value(const struct reader *reader, struct config_setting *setting)
{
    const char *text = scalar(reader, "this is nested too deeply; a value is a text or a list of texts");

    if (text)
        string_list_add(&setting->values, text);
    return text != NULL;
}

static bool read_list(struct reader *reader, struct config_setting *setting)
{
    setting->shape = CONFIG_LIST;
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!add_value(reader, setting))
            break;
    }
    return false;
}

static bool check_new_key(const struct reader *reader, const char *section, const char *key)
{
    const struct config_file *file = reader->file;

    if (file->count == SETTING_LIMIT)
        return error_set(reader->error, "there are more than %d keys", SETTING_LIMIT);
    for (size_t i = 0; i < file->count; i++)
        if (file->settings[i].section == section && spelling_is_same(file->settings[i].key, key))
            return error_set(reader->error, "'%s' is given twice, first on line %zu", key,
                             file->settings[i].line);
    return true;
}

static bool read_mapping(struct reader *reader, const char *section);

static bool read_setting(struct reader *reader, const char *section)
{
    struct config_file *file = reader->file;
    const char *key = scalar(reader, "a key must be the name of an option");

    if (!key || !check_new_key(reader, section, key))
        return false;
    file->settings = memory_grow(file->settings, &file->capacity, file->count + 1, sizeof *file->settings);
    struct config_setting *setting = &file->settings[file->count++];

    *setting = (struct config_setting){.section = section, .key = memory_string(key), .line = reader->line};
    if (!advance(reader))
        return false;
    if (reader->event.type == YAML_SEQUENCE_START_EVENT)
        return read_list(reader, setting);
    if (reader->event.type != YAML_MAPPING_START_EVENT || section)
        return add_value(reader, setting);
    setting->shape = CONFIG_SECTION;
    return read_mapping(reader, setting->key);
}

static bool read_mapping(struct reader *reader, const char *section)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return true;
        if (!read_setting(reader, section))
            break;
    }
    return false;
}

/* A document with nothing in it, as after a last "---", does not count. */
static bool read_document(struct reader *reader)
{
    static const char complaint[] = "expected 'key: value', with a space after the colon, such as 'time: 30'";

    if (!advance(reader))
        return false;
    if (reader->event.type != YAML_MAPPING_START_EVENT) {
        const char *text = scalar(reader, complaint);

        return text && (!*text || error_set(reader->error, complaint));
    }
    if (reader->file->count)
        return error_set(reader->error, "a second document starts here; remove the --- above it");
    return read_mapping(reader, NULL);
}

static bool read_stream(struct reader *reader)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (reader->event.type == YAML_DOCUMENT_START_EVENT && !read_document(reader))
            break;
    }
    return false;
}

bool config_file_read(struct config_file *file, const char *path, struct error *error)
{
    size_t size;
    char *bytes = path_read_file(path, SIZE_LIMIT, &size, error);
    struct reader reader = {.file = file, .bytes = bytes, .error = error};

    *file = (struct config_file){.path = path};
    if (!bytes)
        return false;
    if (!yaml_parser_initialize(&reader.parser))
        abort();
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)bytes, size);
    bool is_read = read_stream(&reader) || error_prefix(error, "%s:%zu", path, reader.line);

    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    free(bytes);
    return is_read;
}

void config_file_free(struct config_file *file)
{
    for (size_t i = 0; i < file->count; i++) {
        free(file->settings[i].key);
        string_list_free(&file->settings[i].values);
    }
    free(file->settings);
}
