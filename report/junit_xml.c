#include "report/junit_xml.h"

#include "common/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Within an attribute, a parser would turn a plain newline or tab into a space. */
static void put_text(FILE *file, const char *text, bool is_attribute)
{
    char *escaped = text_escape_lines(text ? text : "");

    for (const char *next = escaped; *next; next++) {
        if (*next == '<')
            fputs("&lt;", file);
        else if (*next == '>')
            fputs("&gt;", file);
        else if (*next == '&')
            fputs("&amp;", file);
        else if (is_attribute && strchr("\"\n\t", *next))
            fprintf(file, "&#%d;", *next);
        else
            fputc(*next, file);
    }
    free(escaped);
}

static void put_attribute(FILE *file, const char *name, const char *text)
{
    fprintf(file, " %s=\"", name);
    put_text(file, text, true);
    fputc('"', file);
}

static void put_time(FILE *file, uint64_t milliseconds)
{
    fprintf(file, " time=\"%.3f\"", (double)milliseconds / 1e3);
}

static void put_suite_start(FILE *file, const struct test_results *results)
{
    struct test_totals totals = test_results_total(results);

    fputs("<testsuite name=\"reweave", file);
    if (results->shards)
        fprintf(file, " shard %" PRIu32 "/%" PRIu32, results->shard, results->shards);
    fprintf(file, "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\"", results->count,
            totals.failures, totals.errors, totals.skipped);
    put_time(file, totals.milliseconds);
    fputs(">\n", file);
}

#define PROPERTY_START "    <property name=\"" JUNIT_XML_PROPERTY_PREFIX

static void put_text_property(FILE *file, size_t test, const char *name, const char *text)
{
    if (!text || !*text)
        return;
    fprintf(file, PROPERTY_START "%zu.%s\"", test, name);
    put_attribute(file, "value", text);
    fputs("/>\n", file);
}

static void put_properties(FILE *file, const struct test_results *results)
{
    fputs("  <properties>\n", file);
    fprintf(file, PROPERTY_START "seed\" value=\"%" PRIu64 "\"/>\n", results->seed);
    fprintf(file, PROPERTY_START "shard\" value=\"%" PRIu32 "\"/>\n", results->shard);
    fprintf(file, PROPERTY_START "shards\" value=\"%" PRIu32 "\"/>\n", results->shards);
    for (size_t i = 0; i < results->count; i++) {
        const struct test_result *result = &results->items[i];

        fprintf(file, PROPERTY_START "%zu.schedules\" value=\"%" PRIu64 "\"/>\n", i, result->schedules);
        put_text_property(file, i, "file", result->file);
        put_text_property(file, i, "signature", result->signature);
    }
    fputs("  </properties>\n", file);
}

/* Ends the open start tag, and gives the element this text. */
static void put_content(FILE *file, const char *element, const char *text)
{
    fputc('>', file);
    put_text(file, text, false);
    fprintf(file, "</%s>\n", element);
}

static void put_problem(FILE *file, const struct test_result *result)
{
    const char *element = result->outcome == OUTCOME_ERROR ? "error" : "failure";

    fprintf(file, "    <%s", element);
    put_attribute(file, "message", result->summary);
    put_attribute(file, "type", outcome_name(result->outcome));
    put_content(file, element, result->details);
}

static void put_pass(FILE *file, const struct test_result *result)
{
    if (result->is_skipped) {
        fputs("    <skipped", file);
        put_attribute(file, "message", result->summary);
        fputs("/>\n", file);
    }
    if (result->details && *result->details) {
        fputs("    <system-out", file);
        put_content(file, "system-out", result->details);
    }
}

static void put_case(FILE *file, const struct test_result *result)
{
    fputs("  <testcase", file);
    put_attribute(file, "name", result->name);
    put_attribute(file, "classname", result->class_name);
    put_time(file, result->milliseconds);
    fputs(">\n", file);
    if (result->outcome == OUTCOME_PASS)
        put_pass(file, result);
    else
        put_problem(file, result);
    fputs("  </testcase>\n", file);
}

bool junit_xml_write(const char *path, const struct test_results *results, struct error *error)
{
    FILE *file = fopen(path, "we");

    if (file) {
        fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", file);
        put_suite_start(file, results);
        put_properties(file, results);
        for (size_t i = 0; i < results->count; i++)
            put_case(file, &results->items[i]);
        fputs("</testsuite>\n", file);
        bool is_written = !ferror(file);

        if (fclose(file) == 0 && is_written)
            return true;
    }
    return error_set(error, "cannot write %s: %s", path, strerror(errno));
}
