#include "schedules/manifest_yaml.h"

#include "common/memory.h"
#include "common/text.h"
#include "schedules/limits.h"
#include "schedules/manifest_fields.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

/* After the first failure, which `error` describes, nothing more is emitted. */
struct output {
    yaml_emitter_t emitter;
    char *text;
    size_t length;
    size_t capacity;
    bool failed;
    struct error *error;
};

static void refuse(struct output *output, const char *what, const char *unit, size_t limit)
{
    if (!output->failed)
        error_set(output->error, "%s is past the limit of %zu %s", what, limit, unit);
    output->failed = true;
}

static int append_text(void *context, unsigned char *bytes, size_t count)
{
    struct output *output = context;

    if (output->length + count > LIMIT_MANIFEST_BYTES) {
        refuse(output, "the manifest", "bytes", LIMIT_MANIFEST_BYTES);
        return false;
    }
    output->text = memory_grow(output->text, &output->capacity, output->length + count + 1, 1);
    memcpy(output->text + output->length, bytes, count);
    output->length += count;
    return true;
}

/* `is_made` is the result of initialising the event. */
static void emit(struct output *output, yaml_event_t *event, bool is_made)
{
    if (output->failed) {
        if (is_made)
            yaml_event_delete(event);
    } else if (!is_made || !yaml_emitter_emit(&output->emitter, event)) {
        if (!output->failed)
            error_set(output->error, "libyaml could not write the manifest");
        output->failed = true;
    }
}

static void emit_scalar(struct output *output, const char *tag, const char *text, yaml_scalar_style_t style)
{
    yaml_event_t event;

    emit(output, &event,
         yaml_scalar_event_initialize(&event, NULL, (yaml_char_t *)tag, (yaml_char_t *)text, -1, !tag, !tag,
                                      style));
}

static void emit_word(struct output *output, const char *word)
{
    emit_scalar(output, NULL, word, YAML_PLAIN_SCALAR_STYLE);
}

__attribute__((format(printf, 2, 3))) static void emit_number(struct output *output, const char *format, ...)
{
    char digits[sizeof "18446744073709551615"];
    va_list args;

    va_start(args, format);
    vsnprintf(digits, sizeof digits, format, args);
    va_end(args);
    emit_word(output, digits);
}

static void begin_sequence(struct output *output, yaml_sequence_style_t style)
{
    yaml_event_t event;

    emit(output, &event, yaml_sequence_start_event_initialize(&event, NULL, NULL, true, style));
}

static void end_sequence(struct output *output)
{
    yaml_event_t event;

    emit(output, &event, yaml_sequence_end_event_initialize(&event));
}

static void begin_mapping(struct output *output)
{
    yaml_event_t event;

    emit(output, &event,
         yaml_mapping_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_MAPPING_STYLE));
}

static void end_mapping(struct output *output)
{
    yaml_event_t event;

    emit(output, &event, yaml_mapping_end_event_initialize(&event));
}

static bool is_unicode(const char *text)
{
    uint32_t character;
    size_t length = 1;

    while (*text && (length = text_decode(text, &character)))
        text += length;
    return length != 0;
}

static char *percent_encode(const char *text)
{
    char *encoded = memory_new(strlen(text) + 1, strlen("%NN"));
    char *out = encoded;

    while (*text) {
        uint32_t character;
        size_t length = text_decode(text, &character);

        if (length && *text != '%') {
            out = mempcpy(out, text, length);
            text += length;
        } else {
            out += sprintf(out, "%%%02X", (unsigned char)*text++);
        }
    }
    return encoded;
}

/* Always quoted, so that no YAML reader takes a thread called "no" or "1" for anything but text. */
static void emit_text(struct output *output, const char *text)
{
    if (strlen(text) > LIMIT_STRING_BYTES) {
        refuse(output, "a string in the manifest", "bytes", LIMIT_STRING_BYTES);
    } else if (is_unicode(text)) {
        emit_scalar(output, NULL, text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    } else {
        char *encoded = percent_encode(text);
        emit_scalar(output, BYTES_TAG, encoded, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
        free(encoded);
    }
}

static void emit_list(struct output *output, const char *key, const struct string_list *list)
{
    if (list->count > LIMIT_LIST_ITEMS)
        refuse(output, key, "items", LIMIT_LIST_ITEMS);
    begin_sequence(output, YAML_BLOCK_SEQUENCE_STYLE);
    for (size_t i = 0; i < list->count; i++)
        emit_text(output, list->items[i]);
    end_sequence(output);
}

static void emit_value(struct output *output, const struct field *field, const void *owner);

static void emit_table(struct output *output, const struct field *field, const void *owner)
{
    const struct field_table *table = field->table;
    size_t count = field_row_count(field, owner);

    if (count > table->limit)
        refuse(output, field->key, "rows", table->limit);
    begin_mapping(output);
    emit_word(output, "columns");
    begin_sequence(output, YAML_FLOW_SEQUENCE_STYLE);
    for (const struct field *column = table->columns; column->key; column++)
        emit_word(output, column->key);
    end_sequence(output);

    emit_word(output, "rows");
    begin_sequence(output, YAML_BLOCK_SEQUENCE_STYLE);
    for (size_t i = table->builtin_rows; i < count && !output->failed; i++) {
        begin_sequence(output, YAML_FLOW_SEQUENCE_STYLE);
        for (const struct field *column = table->columns; column->key; column++)
            emit_value(output, column, field_row(field, owner, i));
        end_sequence(output);
    }
    end_sequence(output);
    end_mapping(output);
}

static void emit_value(struct output *output, const struct field *field, const void *owner)
{
    const void *place = field_place(field, owner);

    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_OPTIONAL_TEXT:
        if (*(char *const *)place)
            emit_text(output, *(char *const *)place);
        else if (field->type == FIELD_TEXT)
            emit_text(output, "");
        else
            emit_word(output, "null");
        break;
    case FIELD_TEXT_LIST:
        emit_list(output, field->key, place);
        break;
    case FIELD_FLAG:
        emit_word(output, *(const bool *)place ? "true" : "false");
        break;
    case FIELD_INT:
        emit_number(output, "%d", *(const int *)place);
        break;
    case FIELD_NUMBER32:
    case FIELD_THREAD:
        if (field->type == FIELD_THREAD && *(const uint32_t *)place == THREAD_NONE)
            emit_word(output, "null");
        else
            emit_number(output, "%" PRIu32, *(const uint32_t *)place);
        break;
    case FIELD_NUMBER64:
        emit_number(output, "%" PRIu64, *(const uint64_t *)place);
        break;
    case FIELD_HASH32:
        emit_number(output, "0x%08" PRIx32, *(const uint32_t *)place);
        break;
    case FIELD_HASH64:
        emit_number(output, "0x%016" PRIx64, *(const uint64_t *)place);
        break;
    case FIELD_OUTCOME:
        emit_word(output, outcome_name(*(const enum outcome *)place));
        break;
    case FIELD_SITE_KIND:
        emit_word(output, site_kind_name(*(const enum site_kind *)place));
        break;
    case FIELD_TABLE:
        emit_table(output, field, owner);
        break;
    }
}

static void emit_document(struct output *output, const struct manifest *manifest)
{
    yaml_event_t event;

    emit(output, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(output, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true));
    begin_mapping(output);
    emit_word(output, FORMAT_VERSION_KEY);
    emit_number(output, "%d", FORMAT_VERSION);
    for (const struct field *field = manifest_fields; field->key; field++) {
        emit_word(output, field->key);
        emit_value(output, field, manifest);
    }
    end_mapping(output);
    emit(output, &event, yaml_document_end_event_initialize(&event, true));
    emit(output, &event, yaml_stream_end_event_initialize(&event));
}

char *manifest_to_yaml(const struct manifest *manifest, size_t *length, struct error *error)
{
    struct output output = {.error = error};

    if (!yaml_emitter_initialize(&output.emitter)) {
        error_set(error, "out of memory for the manifest");
        return NULL;
    }
    yaml_emitter_set_output(&output.emitter, append_text, &output);
    yaml_emitter_set_unicode(&output.emitter, true);
    /* Never fold a line, so that grep finds a whole row. */
    yaml_emitter_set_width(&output.emitter, -1);
    emit_document(&output, manifest);
    yaml_emitter_delete(&output.emitter);

    if (output.failed) {
        free(output.text);
        return NULL;
    }
    *length = output.length;
    return output.text;
}
