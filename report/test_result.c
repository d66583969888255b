#include "report/test_result.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

#define OWN_CLASS "reweave"

struct test_result *test_results_add(struct test_results *results)
{
    results->items =
        memory_grow(results->items, &results->capacity, results->count + 1, sizeof *results->items);
    return &results->items[results->count++];
}

void test_result_free(struct test_result *result)
{
    free(result->class_name);
    free(result->name);
    free(result->summary);
    free(result->details);
    free(result->file);
    free(result->signature);
}

void test_results_free(struct test_results *results)
{
    for (size_t i = 0; i < results->count; i++)
        test_result_free(&results->items[i]);
    free(results->items);
    *results = (struct test_results){0};
}

void test_results_add_own(struct test_results *results, const char *name, enum outcome outcome,
                          const char *summary)
{
    *test_results_add(results) = (struct test_result){
        .class_name = memory_string(OWN_CLASS),
        .name = memory_string(name),
        .outcome = outcome,
        .summary = memory_string(summary),
        .details = memory_string(""),
        .file = memory_string(""),
        .signature = memory_string(""),
    };
}

bool test_result_is_own(const struct test_result *result)
{
    return result->outcome != OUTCOME_PASS && strcmp(result->class_name, OWN_CLASS) == 0;
}

bool test_result_time(double seconds, uint64_t *milliseconds)
{
    bool is_valid = seconds >= 0 && seconds <= UINT32_MAX;

    *milliseconds = is_valid ? (uint64_t)(seconds * 2e3 + 1) / 2 : 0;
    return is_valid;
}

struct test_totals test_results_total(const struct test_results *results)
{
    struct test_totals totals = {0};

    for (size_t i = 0; i < results->count; i++) {
        const struct test_result *result = &results->items[i];

        if (result->outcome == OUTCOME_ERROR)
            totals.errors++;
        else if (result->outcome != OUTCOME_PASS)
            totals.failures++;
        else if (result->is_skipped)
            totals.skipped++;
        totals.schedules += result->schedules;
        totals.milliseconds += result->milliseconds;
    }
    return totals;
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

bool test_result_is_worse(enum outcome outcome, enum outcome other)
{
    return severity(outcome) > severity(other);
}

enum outcome test_results_worst(const struct test_results *results)
{
    enum outcome worst = OUTCOME_PASS;

    for (size_t i = 0; i < results->count; i++)
        if (test_result_is_worse(results->items[i].outcome, worst))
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
