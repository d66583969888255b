#include "report/test_result.h"

#include "common/memory.h"

#include <stdlib.h>

struct test_result *test_results_add(struct test_results *results)
{
    results->items =
        memory_grow(results->items, &results->capacity, results->count + 1, sizeof *results->items);
    return &results->items[results->count++];
}

void test_results_free(struct test_results *results)
{
    for (size_t i = 0; i < results->count; i++) {
        struct test_result *result = &results->items[i];

        free(result->class_name);
        free(result->name);
        free(result->summary);
        free(result->details);
        free(result->file);
        free(result->signature);
    }
    free(results->items);
    *results = (struct test_results){0};
}

/* A failure that replays is more use than one that does not, so it is the one to report. */
static int severity(enum outcome outcome)
{
    switch (outcome_exit_status(outcome)) {
    case EXIT_PASSED:
        return 0;
    case EXIT_DIVERGED:
        return 1;
    case EXIT_FAILED:
        return 2;
    default:
        return 3;
    }
}

enum outcome test_results_worst(const struct test_results *results)
{
    enum outcome worst = OUTCOME_PASS;

    for (size_t i = 0; i < results->count; i++)
        if (severity(results->items[i].outcome) > severity(worst))
            worst = results->items[i].outcome;
    return worst;
}

static void write_text(struct json *json, const char *key, const char *text)
{
    json_string(json, key, text ? text : "");
}

static void write_result(const struct test_result *result, struct json *json)
{
    json_begin_object(json, NULL);
    write_text(json, "class", result->class_name);
    write_text(json, "name", result->name);
    json_string(json, "outcome", outcome_name(result->outcome));
    json_boolean(json, "skipped", result->is_skipped);
    write_text(json, "summary", result->summary);
    write_text(json, "details", result->details);
    write_text(json, "file", result->file);
    write_text(json, "signature", result->signature);
    json_unsigned(json, "schedules", result->schedules);
    json_seconds(json, "seconds", result->milliseconds);
    json_end(json);
}

void test_results_write_json(const struct test_results *results, struct json *json)
{
    json_begin_object(json, "search");
    json_unsigned(json, "seed", results->seed);
    json_unsigned(json, "shard", results->shard);
    json_unsigned(json, "shards", results->shards);
    json_end(json);
    json_begin_array(json, "tests");
    for (size_t i = 0; i < results->count; i++)
        write_result(&results->items[i], json);
    json_end(json);
}
