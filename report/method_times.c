#include "report/method_times.h"

#include "common/clock.h"
#include "common/input_file.h"
#include "common/memory.h"
#include "common/text.h"
#include "schedules/archive.h"

#include <errno.h>
#include <inttypes.h>
#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *entry;
    const char *key;
    const char *heading;
} RUNS[TIMED_RUNS] = {
    [TIMED_RECORDING] = {ARCHIVE_TIMINGS, "timings", "Traced methods"},
    [TIMED_REPLAY] = {"replay-timings.json", "replay_timings",
                      "Traced methods in a replay, where threads take turns and none sleeps"},
};

static const struct {
    const char *key;
    size_t offset;
} NUMBERS[] = {
    {"calls", offsetof(struct method_time, calls)},
    {"exceptions", offsetof(struct method_time, exceptions)},
    {"unfinished", offsetof(struct method_time, unfinished)},
    {"total_nanos", offsetof(struct method_time, total_nanos)},
    {"self_nanos", offsetof(struct method_time, self_nanos)},
    {"longest_nanos", offsetof(struct method_time, longest_nanos)},
};

static uint64_t *number_of(const struct method_time *row, size_t column)
{
    return (uint64_t *)((char *)row + NUMBERS[column].offset);
}

void method_times_free(struct method_times *times)
{
    for (size_t i = 0; i < times->count; i++)
        free(times->rows[i].method);
    free(times->rows);
    string_list_free(&times->patterns);
    *times = (struct method_times){0};
}

static void add_rows(struct json *json, const char *key, const struct method_times *times)
{
    json_begin_array(json, key);
    for (const struct method_time *row = times->rows; row < times->rows + times->count; row++) {
        json_begin_object(json, NULL);
        json_string(json, "method", row->method);
        for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
            json_unsigned(json, NUMBERS[i].key, *number_of(row, i));
        json_end(json);
    }
    json_end(json);
}

void method_times_add_json(struct json *json, const struct method_times *times, enum timed_run run)
{
    if (times->patterns.count)
        add_rows(json, RUNS[run].key, times);
}

bool method_times_write(const struct method_times *times, const char *path, struct error *error)
{
    char *draft = memory_format("%s.draft", path);
    struct json *json = json_create(draft, error);

    if (json) {
        json_strings(json, "patterns", &times->patterns);
        add_rows(json, "methods", times);
    }
    bool written =
        json && json_finish(json, error) &&
        (rename(draft, path) == 0 || error_set(error, "cannot write %s: %s", path, strerror(errno)));
    if (!written)
        unlink(draft);
    free(draft);
    return written;
}

static struct json_object *member(struct json_object *object, const char *key, enum json_type type)
{
    struct json_object *value = json_object_object_get(object, key);

    return json_object_is_type(value, type) ? value : NULL;
}

static bool parse_row(struct method_time *row, struct json_object *object)
{
    struct json_object *method = member(object, "method", json_type_string);

    row->method = memory_string(method ? json_object_get_string(method) : "");
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++)
        *number_of(row, i) = json_object_get_uint64(member(object, NUMBERS[i].key, json_type_int));
    return method != NULL;
}

static int longest_total_first(const void *left, const void *right)
{
    const struct method_time *a = left, *b = right;

    return a->total_nanos != b->total_nanos ? (a->total_nanos < b->total_nanos ? 1 : -1)
                                            : strcmp(a->method, b->method);
}

static bool parse_tables(struct method_times *times, struct json_object *patterns, struct json_object *rows)
{
    for (size_t i = 0; i < json_object_array_length(patterns); i++) {
        struct json_object *pattern = json_object_array_get_idx(patterns, i);

        if (!json_object_is_type(pattern, json_type_string) || !*json_object_get_string(pattern))
            return false;
        string_list_add(&times->patterns, json_object_get_string(pattern));
    }
    times->rows = memory_new(json_object_array_length(rows), sizeof *times->rows);
    while (times->count < json_object_array_length(rows)) {
        size_t index = times->count++;

        if (!parse_row(&times->rows[index], json_object_array_get_idx(rows, index)))
            return false;
    }
    qsort(times->rows, times->count, sizeof *times->rows, longest_total_first);
    return true;
}

/* Takes over the text, which is NULL if it could not be read. */
static bool parse(struct method_times *times, char *text, size_t size, struct error *error)
{
    if (!text)
        return false;
    struct json_tokener *tokener = json_tokener_new();
    struct json_object *root = json_tokener_parse_ex(tokener, text, (int)size);
    struct json_object *patterns = member(root, "patterns", json_type_array);
    struct json_object *rows = member(root, "methods", json_type_array);
    bool is_valid = patterns && rows && parse_tables(times, patterns, rows);

    json_object_put(root);
    json_tokener_free(tokener);
    free(text);
    return is_valid || error_set(error, "the table of timings is damaged");
}

bool method_times_read(struct method_times *times, const char *path, struct error *error)
{
    size_t size = 0;
    char *text = (char *)input_file_read(path, &size, error);

    *times = (struct method_times){0};
    return parse(times, text, size, error) || error_prefix(error, "%s", path);
}

bool method_times_store(const char *path, const char *schedule, enum timed_run run, struct error *error)
{
    size_t size;
    uint8_t *bytes = input_file_read(path, &size, error);
    bool stored = bytes && archive_amend(schedule, RUNS[run].entry, bytes, size, error);

    free(bytes);
    return stored;
}

bool method_times_load(struct method_times *times, const char *schedule, enum timed_run run,
                       struct error *error)
{
    struct archive_reader *archive = archive_open(schedule, error);
    bool loaded = archive != NULL;

    *times = (struct method_times){0};
    if (archive && archive_has_entry(archive, RUNS[run].entry)) {
        size_t size = 0;
        char *text = archive_read_entry(archive, RUNS[run].entry, INPUT_FILE_LIMIT, &size, error);

        loaded = parse(times, text, size, error);
    }
    archive_close(archive);
    return loaded;
}

bool method_times_patterns(struct string_list *patterns, const char *schedule, struct error *error)
{
    bool loaded = true;

    for (enum timed_run run = 0; run < TIMED_RUNS && loaded; run++) {
        struct method_times times;

        loaded = method_times_load(&times, schedule, run, error);
        for (size_t i = 0; i < times.patterns.count; i++)
            string_list_add(patterns, times.patterns.items[i]);
        method_times_free(&times);
    }
    return loaded;
}

static double milliseconds(uint64_t nanos)
{
    return (double)nanos / NANOS_PER_MILLI;
}

static void print_row(FILE *out, const struct method_time *row)
{
    fprintf(out, "  %10" PRIu64 " %8" PRIu64 " %12.3f %12.3f %12.3f  ", row->calls, row->exceptions,
            milliseconds(row->total_nanos), milliseconds(row->self_nanos), milliseconds(row->longest_nanos));
    text_print(out, row->method);
    if (row->unfinished)
        fprintf(out, ", %" PRIu64 " unfinished", row->unfinished);
    fputc('\n', out);
}

void method_times_print(FILE *out, const struct method_times *times, enum timed_run run, size_t limit)
{
    uint64_t calls = 0;

    if (!times->patterns.count)
        return;
    if (!times->count) {
        fputs("No method that matches --trace was called; a pattern is a glob over package.Class.method.\n",
              out);
        return;
    }
    fprintf(out, "%s:\n  %10s %8s %12s %12s %12s  method\n", RUNS[run].heading, "calls", "threw", "total ms",
            "self ms", "longest ms");
    for (size_t i = 0; i < times->count; i++) {
        calls += times->rows[i].calls;
        if (i < limit)
            print_row(out, &times->rows[i]);
    }
    if (times->count > limit)
        fprintf(out, "  and %zu more, which --json lists\n", times->count - limit);
    if (calls > METHOD_TIMES_SPANS)
        fprintf(out, "  A timeline has the first %d of these %" PRIu64 " calls.\n", METHOD_TIMES_SPANS,
                calls);
}
