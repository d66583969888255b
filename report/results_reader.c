#include "report/results_reader.h"

#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void normalise(char **text)
{
    char *escaped = text_escape_lines(*text ? *text : "");

    free(*text);
    *text = escaped;
}

static bool parse(const char *bytes, size_t size, struct test_results *results, struct error *error)
{
    size_t start = strspn(bytes, " \t\r\n");

    if (start == size)
        return error_set(error, "it is empty, as when its search has not finished or was killed");
    return (bytes[start] == '{' ? results_read_json : results_read_xml)(bytes, size, results, error);
}

static bool check(const struct test_results *results, struct error *error)
{
    if (results->shard > results->shards || (results->shards && !results->shard))
        return error_set(error, "there is no shard %" PRIu32 "/%" PRIu32, results->shard, results->shards);
    return results->count || error_set(error, "it has no tests");
}

bool results_read(const char *bytes, size_t size, struct test_results *results, struct error *error)
{
    *results = (struct test_results){0};
    if (!parse(bytes, size, results, error) || !check(results, error)) {
        test_results_free(results);
        return false;
    }
    for (struct test_result *result = results->items; result < results->items + results->count; result++) {
        normalise(&result->class_name);
        normalise(&result->name);
        normalise(&result->summary);
        normalise(&result->details);
        normalise(&result->file);
        normalise(&result->signature);
    }
    return true;
}
