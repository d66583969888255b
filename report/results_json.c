/* Reads what test_results_write_json() wrote. */
#include "report/results_reader.h"

#include "common/memory.h"

#include <json-c/json.h>

/* After the first fault, the functions that take this give harmless values. */
struct reading {
    bool is_sound;
    struct error *error;
};

static void note_fault(struct reading *reading, const char *key)
{
    if (reading->is_sound)
        reading->is_sound = error_set(reading->error, "its key \"%s\" is missing or has a wrong value", key);
}

static json_object *member(struct reading *reading, json_object *object, const char *key, json_type type)
{
    json_object *value = json_object_object_get(object, key);

    if (json_object_is_type(value, type))
        return value;
    note_fault(reading, key);
    return NULL;
}

static const char *text(struct reading *reading, json_object *object, const char *key)
{
    json_object *value = member(reading, object, key, json_type_string);

    return value ? json_object_get_string(value) : "";
}

static uint64_t number(struct reading *reading, json_object *object, const char *key, uint64_t limit)
{
    json_object *value = member(reading, object, key, json_type_int);

    if (json_object_get_int64(value) < 0 || json_object_get_uint64(value) > limit)
        note_fault(reading, key);
    return json_object_get_uint64(value);
}

/* Tools such as jq write 2.000 as 2. */
static uint64_t milliseconds(struct reading *reading, json_object *object, const char *key)
{
    json_object *value = json_object_object_get(object, key);
    uint64_t time = 0;

    if (!(json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int)) ||
        !test_result_time(json_object_get_double(value), &time))
        note_fault(reading, key);
    return time;
}

static enum outcome outcome_of(struct reading *reading, json_object *object)
{
    enum outcome outcome = OUTCOME_ERROR;

    if (!outcome_parse(text(reading, object, "outcome"), &outcome))
        note_fault(reading, "outcome");
    return outcome;
}

static void read_test(struct reading *reading, json_object *test, struct test_result *result)
{
    result->class_name = memory_string(text(reading, test, "class"));
    result->name = memory_string(text(reading, test, "name"));
    result->outcome = outcome_of(reading, test);
    result->is_skipped = json_object_get_boolean(member(reading, test, "skipped", json_type_boolean));
    result->summary = memory_string(text(reading, test, "summary"));
    result->details = memory_string(text(reading, test, "details"));
    result->file = memory_string(text(reading, test, "file"));
    result->signature = memory_string(text(reading, test, "signature"));
    result->schedules = number(reading, test, "schedules", UINT64_MAX);
    result->milliseconds = milliseconds(reading, test, "seconds");
}

static void read_tests(struct reading *reading, json_object *report, struct test_results *results)
{
    json_object *tests = member(reading, report, "tests", json_type_array);
    json_object *search = member(reading, report, "search", json_type_object);

    results->seed = number(reading, search, "seed", UINT64_MAX);
    results->shard = (uint32_t)number(reading, search, "shard", UINT32_MAX);
    results->shards = (uint32_t)number(reading, search, "shards", UINT32_MAX);
    for (size_t i = 0; reading->is_sound && i < json_object_array_length(tests); i++)
        read_test(reading, json_object_array_get_idx(tests, i), test_results_add(results));
}

/* A subcommand that failed early has no rows, and one that failed late may have none that shows it. */
static bool read_report(json_object *report, struct test_results *results, struct error *error)
{
    struct reading reading = {true, error};
    enum outcome outcome = outcome_of(&reading, report);
    const char *message = json_object_get_string(json_object_object_get(report, "message"));

    if (outcome != OUTCOME_ERROR || json_object_object_get(report, "tests"))
        read_tests(&reading, report, results);
    if (test_result_is_worse(outcome, test_results_worst(results)))
        test_results_add_own(results, "search", outcome, message ? message : outcome_name(outcome));
    return reading.is_sound;
}

bool results_read_json(const char *bytes, size_t size, struct test_results *results, struct error *error)
{
    json_tokener *tokener = json_tokener_new();

    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    /* The zero tells the parser that no more is to come. */
    json_object *report = json_tokener_parse_ex(tokener, bytes, (int)size + 1);
    size_t end = json_tokener_get_parse_end(tokener);
    bool is_read =
        report && end >= size
            ? read_report(report, results, error)
            : error_set(error, "its JSON breaks off at byte %zu: %s", end,
                        report ? "a zero" : json_tokener_error_desc(json_tokener_get_error(tokener)));

    json_object_put(report);
    json_tokener_free(tokener);
    return is_read;
}
