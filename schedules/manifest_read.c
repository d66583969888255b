#include "schedules/manifest_yaml.h"

#include "common/memory.h"
#include "schedules/limits.h"
#include "schedules/manifest_fields.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

/* libyaml buffers a whole scalar before we see it. Escapes make a string at most four times as long. */
enum {
    LONGEST_EVENT_BYTES = 5 * LIMIT_STRING_BYTES
};

/* Each read function begins at the first event of its value, and ends at the last. */
struct input {
    yaml_parser_t parser;
    yaml_event_t event;
    unsigned depth;
    size_t skipped_nodes;
    const char *text;
    size_t left;
    size_t bytes_since_event;
    struct error *error;
};

/* Messages never quote the file's own text, which could hold terminal escapes. */
__attribute__((format(printf, 2, 3))) static bool refuse(struct input *input, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(input->error->message, sizeof input->error->message, format, args);
    va_end(args);
    return error_prefix(input->error, "line %zu of the manifest", input->parser.mark.line + 1);
}

static int supply_text(void *context, unsigned char *buffer, size_t size, size_t *supplied)
{
    struct input *input = context;

    *supplied = size < input->left ? size : input->left;
    memcpy(buffer, input->text, *supplied);
    input->text += *supplied;
    input->left -= *supplied;
    input->bytes_since_event += *supplied;
    return input->bytes_since_event <= LONGEST_EVENT_BYTES;
}

static bool refuse_long_string(struct input *input)
{
    return refuse(input, "a string is past the limit of %d bytes", LIMIT_STRING_BYTES);
}

static bool advance(struct input *input)
{
    yaml_event_delete(&input->event);
    input->bytes_since_event = 0;
    if (!yaml_parser_parse(&input->parser, &input->event)) {
        if (input->bytes_since_event > LONGEST_EVENT_BYTES)
            return refuse_long_string(input);
        return refuse(input, "not YAML (%s)",
                      input->parser.problem ? input->parser.problem : "out of memory");
    }

    switch (input->event.type) {
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT:
        return ++input->depth <= LIMIT_MANIFEST_DEPTH ||
               refuse(input, "nesting is past the limit of %d levels", LIMIT_MANIFEST_DEPTH);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        input->depth--;
        return true;
    case YAML_ALIAS_EVENT:
        return refuse(input, "aliases are not allowed");
    default:
        return true;
    }
}

static bool is_at(const struct input *input, yaml_event_type_t type)
{
    return input->event.type == type;
}

static bool expect(struct input *input, yaml_event_type_t type, const char *what)
{
    return is_at(input, type) || refuse(input, "expected %s", what);
}

static bool advance_to(struct input *input, yaml_event_type_t type, const char *what)
{
    return advance(input) && expect(input, type, what);
}

/* The current scalar, or "" at any other event. */
static const char *word(const struct input *input)
{
    return is_at(input, YAML_SCALAR_EVENT) ? (const char *)input->event.data.scalar.value : "";
}

static bool is_null(const struct input *input)
{
    return strcmp(word(input), "null") == 0 && input->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

/* Moves to the value of the key that must come next. */
static bool enter_key(struct input *input, const char *key)
{
    if (!advance(input))
        return false;
    return strcmp(word(input), key) == 0 ? advance(input) : refuse(input, "expected the key '%s'", key);
}

static bool skip_value(struct input *input)
{
    unsigned outer_depth = input->depth - !is_at(input, YAML_SCALAR_EVENT);

    while (++input->skipped_nodes <= LIMIT_SKIPPED_NODES) {
        if (input->depth == outer_depth)
            return true;
        if (!advance(input))
            return false;
    }
    return refuse(input, "unknown fields are past the limit of %d nodes", LIMIT_SKIPPED_NODES);
}

/* Decodes in place. */
static bool percent_decode(char *text)
{
    char *out = text;

    for (; *text; text++, out++) {
        if (*text != '%') {
            *out = *text;
            continue;
        }
        if (!isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2]))
            return false;
        *out = (char)strtoul((char[]){text[1], text[2], '\0'}, NULL, 16);
        if (!*out)
            return false;
        text += 2;
    }
    *out = '\0';
    return true;
}

/* Leaves the string's bytes in word(). */
static bool decode_text(struct input *input, const char *key)
{
    if (!is_at(input, YAML_SCALAR_EVENT))
        return refuse(input, "'%s' must be text", key);

    char *text = (char *)input->event.data.scalar.value;
    const char *tag = (const char *)input->event.data.scalar.tag;
    if (strlen(text) != input->event.data.scalar.length)
        return refuse(input, "'%s' holds a zero byte", key);
    if (tag && (strcmp(tag, BYTES_TAG) != 0 || !percent_decode(text)))
        return refuse(input, "'%s' has an unknown tag or a bad escape", key);
    return strlen(text) <= LIMIT_STRING_BYTES || refuse_long_string(input);
}

static bool read_text(struct input *input, const struct field *field, char **text)
{
    if (field->type == FIELD_OPTIONAL_TEXT && is_null(input))
        return true;
    if (!decode_text(input, field->key))
        return false;
    *text = memory_string(word(input));
    return true;
}

static bool read_list(struct input *input, const char *key, struct string_list *list)
{
    if (!expect(input, YAML_SEQUENCE_START_EVENT, "a list"))
        return false;
    while (advance(input)) {
        if (is_at(input, YAML_SEQUENCE_END_EVENT))
            return true;
        if (list->count == LIMIT_LIST_ITEMS)
            return refuse(input, "'%s' is past the limit of %d items", key, LIMIT_LIST_ITEMS);
        if (!decode_text(input, key))
            return false;
        string_list_add(list, word(input));
    }
    return false;
}

static bool parse_number(const char *digits, uint64_t limit, uint64_t *number)
{
    char *end;

    errno = 0;
    *number = strtoull(digits, &end, strncmp(digits, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)*digits) && !*end && !errno && *number <= limit;
}

static bool parse_number32(const char *digits, uint32_t *number)
{
    uint64_t wide;
    bool ok = parse_number(digits, UINT32_MAX, &wide);

    *number = (uint32_t)wide;
    return ok;
}

static bool parse_int(const char *digits, int *number)
{
    bool is_negative = *digits == '-';
    uint64_t magnitude;
    bool ok = parse_number(digits + is_negative, (uint64_t)INT_MAX + is_negative, &magnitude);

    *number = (int)(is_negative ? -magnitude : magnitude);
    return ok;
}

/* Parses the types that are one plain word. */
static bool parse_word(const struct input *input, enum field_type type, void *place)
{
    const char *text = word(input);

    switch (type) {
    case FIELD_FLAG:
        *(bool *)place = strcmp(text, "true") == 0;
        return *(bool *)place || strcmp(text, "false") == 0;
    case FIELD_INT:
        return parse_int(text, place);
    case FIELD_THREAD:
        *(uint32_t *)place = THREAD_NONE;
        return is_null(input) || parse_number32(text, place);
    case FIELD_NUMBER32:
    case FIELD_HASH32:
        return parse_number32(text, place);
    case FIELD_NUMBER64:
    case FIELD_HASH64:
        return parse_number(text, UINT64_MAX, place);
    case FIELD_OUTCOME:
        return outcome_parse(text, place);
    case FIELD_SITE_KIND:
        *(enum site_kind *)place = site_kind_parse(text);
        return strcmp(site_kind_name(*(enum site_kind *)place), text) == 0;
    default:
        return false;
    }
}

static void fill_missing_text(const struct field *fields, void *owner)
{
    for (const struct field *field = fields; field->key; field++) {
        char **text = field_place(field, owner);

        if (field->type == FIELD_TEXT && !*text)
            *text = memory_string("");
    }
}

/* The keys of a mapping or the columns of a table, in the file's order. Unknown ones are NULL. */
struct keys {
    const struct field *fields[LIMIT_COLUMNS];
    size_t count;
};

static bool read_key(struct input *input, const struct field *fields, struct keys *keys)
{
    if (!expect(input, YAML_SCALAR_EVENT, "a name"))
        return false;
    if (keys->count == LIMIT_COLUMNS)
        return refuse(input, "there are more keys or columns than the limit of %d", LIMIT_COLUMNS);

    const struct field *field = fields;
    while (field->key && strcmp(field->key, word(input)) != 0)
        field++;
    for (size_t i = 0; i < keys->count; i++)
        if (keys->fields[i] == field)
            return refuse(input, "'%s' appears twice", field->key);
    keys->fields[keys->count++] = field->key ? field : NULL;
    return true;
}

static bool read_columns(struct input *input, const struct field_table *table, struct keys *columns)
{
    if (!expect(input, YAML_SEQUENCE_START_EVENT, "a list of columns"))
        return false;
    while (advance(input)) {
        if (is_at(input, YAML_SEQUENCE_END_EVENT))
            return true;
        if (!read_key(input, table->columns, columns))
            return false;
    }
    return false;
}

static bool read_value(struct input *input, const struct field *field, void *owner);

static bool read_row(struct input *input, const struct keys *columns, void *row)
{
    if (!expect(input, YAML_SEQUENCE_START_EVENT, "a row"))
        return false;
    for (size_t i = 0; i < columns->count; i++) {
        if (!advance(input))
            return false;
        if (is_at(input, YAML_SEQUENCE_END_EVENT))
            return refuse(input, "a row has too few columns");
        if (!read_value(input, columns->fields[i], row))
            return false;
    }
    return advance_to(input, YAML_SEQUENCE_END_EVENT, "the end of a row");
}

static bool read_rows(struct input *input, const struct field *field, const struct keys *columns, void *owner)
{
    if (!expect(input, YAML_SEQUENCE_START_EVENT, "a list of rows"))
        return false;
    while (advance(input)) {
        if (is_at(input, YAML_SEQUENCE_END_EVENT))
            return true;
        if (field_row_count(field, owner) == field->table->limit)
            return refuse(input, "'%s' is past the limit of %zu rows", field->key, field->table->limit);

        void *row = field_add_row(field, owner);
        if (!read_row(input, columns, row))
            return false;
        fill_missing_text(field->table->columns, row);
    }
    return false;
}

static bool read_table(struct input *input, const struct field *field, void *owner)
{
    struct keys columns = {0};

    return expect(input, YAML_MAPPING_START_EVENT, "a table") && enter_key(input, "columns") &&
           read_columns(input, field->table, &columns) && enter_key(input, "rows") &&
           read_rows(input, field, &columns, owner) &&
           advance_to(input, YAML_MAPPING_END_EVENT, "the end of a table");
}

static bool read_value(struct input *input, const struct field *field, void *owner)
{
    if (!field)
        return skip_value(input);

    void *place = field_place(field, owner);
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_OPTIONAL_TEXT:
        return read_text(input, field, place);
    case FIELD_TEXT_LIST:
        return read_list(input, field->key, place);
    case FIELD_TABLE:
        return read_table(input, field, owner);
    default:
        return parse_word(input, field->type, place) ||
               refuse(input, "'%s' has a value that it cannot take", field->key);
    }
}

/* The version comes first, so that a newer file is known as one whatever follows. */
static bool read_version(struct input *input, uint64_t *version)
{
    uint64_t number;

    if (!advance_to(input, YAML_STREAM_START_EVENT, "text") ||
        !advance_to(input, YAML_DOCUMENT_START_EVENT, "a document") ||
        !advance_to(input, YAML_MAPPING_START_EVENT, "a mapping") || !enter_key(input, FORMAT_VERSION_KEY))
        return false;
    if (!parse_number(word(input), UINT64_MAX, &number) || number == 0)
        return refuse(input, "the format version is not a positive number");
    *version = number;
    if (number > FORMAT_VERSION)
        return error_set(input->error,
                         "its format version is %" PRIu64
                         ", newer than the version %d that this reweave reads; "
                         "upgrade reweave",
                         number, FORMAT_VERSION);
    return true;
}

static bool read_fields(struct input *input, struct manifest *manifest)
{
    struct keys keys = {0};

    while (advance(input)) {
        if (is_at(input, YAML_MAPPING_END_EVENT))
            return true;
        if (!read_key(input, manifest_fields, &keys) || !advance(input) ||
            !read_value(input, keys.fields[keys.count - 1], manifest))
            return false;
    }
    return false;
}

/* Parsing the longest table takes over a second. One that is laid out as ours are is measured at once. */
static bool check_table_lengths(const char *text, size_t length, struct error *error)
{
    static const char ROW[] = "\n  - [";
    const char *end = text + length;
    size_t rows = 0;

    for (const char *at = text; (at = memchr(at, '\n', end - at)); at++) {
        rows = (size_t)(end - at) >= strlen(ROW) && memcmp(at, ROW, strlen(ROW)) == 0 ? rows + 1 : 0;
        if (rows > LIMIT_THREADS)
            return error_set(error, "a table of the manifest is past the limit of %d rows", LIMIT_THREADS);
    }
    return true;
}

static bool read_end(struct input *input)
{
    return advance(input) && advance_to(input, YAML_STREAM_END_EVENT, "only one document");
}

bool manifest_from_yaml(const char *text, size_t length, struct manifest *manifest, uint64_t *version,
                        struct error *error)
{
    struct input input = {.text = text, .left = length, .error = error};

    *manifest = (struct manifest){0};
    *version = 0;
    if (!yaml_parser_initialize(&input.parser))
        return error_set(error, "out of memory for the manifest");
    yaml_parser_set_input(&input.parser, supply_text, &input);

    manifest_add_builtin_sites(manifest);
    bool ok = read_version(&input, version) && check_table_lengths(text, length, error) &&
              read_fields(&input, manifest) && read_end(&input);
    yaml_event_delete(&input.event);
    yaml_parser_delete(&input.parser);
    if (ok)
        fill_missing_text(manifest_fields, manifest);
    else
        manifest_free(manifest);
    return ok;
}
