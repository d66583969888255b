/* Reads what junit_xml_write() wrote. Other JUnit XML says nothing of shards, and is refused. */
#include "report/results_reader.h"

#include "common/memory.h"
#include "common/text.h"
#include "report/junit_xml.h"

#include <expat.h>
#include <stdlib.h>
#include <string.h>

/* The properties come before the tests that they describe, so the rows are made from the suite's count. */
enum {
    TEST_LIMIT = 1000 * 1000
};

struct reading {
    XML_Parser parser;
    struct test_results *results;
    /* The names of the open elements, from the root. */
    const char *open[3];
    size_t depth;
    size_t cases;
    /* What the suite says of its failures and errors together, less those seen so far. */
    uint64_t problems;
    bool has_seed, has_shard, has_shards;
    /* Collects the details of the current test, within the element that has them. */
    FILE *details;
    size_t details_size;
    bool is_sound;
    struct error *error;
};

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return "";
}

static void set_text(char **text, const char *value)
{
    free(*text);
    *text = memory_string(value);
}

static bool read_number(const char *name, const char *text, uint64_t limit, uint64_t *number,
                        struct error *error)
{
    return (text_parse_number(text, number) && *number <= limit) ||
           error_set(error, "'%s' is missing or has a wrong value", name);
}

static bool read_suite(struct reading *reading, const char **attributes)
{
    static const char *const names[] = {"tests", "failures", "errors"};
    uint64_t counts[COUNT_OF(names)];

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!read_number(names[i], attribute(attributes, names[i]), TEST_LIMIT, &counts[i], reading->error))
            return false;
    while (reading->results->count < counts[0])
        test_results_add(reading->results);
    reading->problems = counts[1] + counts[2];
    return true;
}

/* The name is "INDEX.MEMBER". */
static bool read_test_property(struct reading *reading, const char *name, const char *value)
{
    char *member;
    uint64_t index = strtoull(name, &member, 10);

    if (member == name || index >= reading->results->count)
        return error_set(reading->error, "the property '%s' belongs to no test", name);
    struct test_result *result = &reading->results->items[index];

    if (strcmp(member, ".schedules") == 0)
        return read_number(name, value, UINT64_MAX, &result->schedules, reading->error);
    if (strcmp(member, ".file") == 0)
        set_text(&result->file, value);
    if (strcmp(member, ".signature") == 0)
        set_text(&result->signature, value);
    return true;
}

static bool read_shard_number(const char *name, const char *text, uint32_t *number, struct error *error)
{
    uint64_t wide;
    bool is_read = read_number(name, text, UINT32_MAX, &wide, error);

    *number = (uint32_t)wide;
    return is_read;
}

static bool read_property(struct reading *reading, const char **attributes)
{
    const char *name = attribute(attributes, "name");
    const char *value = attribute(attributes, "value");
    struct test_results *results = reading->results;

    if (strncmp(name, JUNIT_XML_PROPERTY_PREFIX, strlen(JUNIT_XML_PROPERTY_PREFIX)) != 0)
        return true;
    name += strlen(JUNIT_XML_PROPERTY_PREFIX);
    if (strcmp(name, "seed") == 0)
        return reading->has_seed = read_number(name, value, UINT64_MAX, &results->seed, reading->error);
    if (strcmp(name, "shard") == 0)
        return reading->has_shard = read_shard_number(name, value, &results->shard, reading->error);
    if (strcmp(name, "shards") == 0)
        return reading->has_shards = read_shard_number(name, value, &results->shards, reading->error);
    return read_test_property(reading, name, value);
}

static struct test_result *current_test(const struct reading *reading)
{
    return &reading->results->items[reading->cases - 1];
}

static bool read_case(struct reading *reading, const char **attributes)
{
    if (!reading->has_seed || !reading->has_shard || !reading->has_shards)
        return error_set(reading->error, "it names no seed and shard, so reweave did not write it");
    if (reading->cases++ == reading->results->count)
        return error_set(reading->error, "there are more tests than the suite says");
    struct test_result *result = current_test(reading);

    set_text(&result->class_name, attribute(attributes, "classname"));
    set_text(&result->name, attribute(attributes, "name"));
    return test_result_time(strtod(attribute(attributes, "time"), NULL), &result->milliseconds) ||
           error_set(reading->error, "'time' has a wrong value");
}

static bool read_skip(struct reading *reading, const char **attributes)
{
    current_test(reading)->is_skipped = true;
    set_text(&current_test(reading)->summary, attribute(attributes, "message"));
    return true;
}

static bool start_details(struct reading *reading, const char **attributes)
{
    char **details = &current_test(reading)->details;

    (void)attributes;
    if (*details)
        return error_set(reading->error, "a test has two results");
    reading->details = open_memstream(details, &reading->details_size);
    if (!reading->details)
        abort();
    return true;
}

static bool read_problem(struct reading *reading, const char **attributes)
{
    struct test_result *result = current_test(reading);

    if (!outcome_parse(attribute(attributes, "type"), &result->outcome) || result->outcome == OUTCOME_PASS)
        return error_set(reading->error, "'type' is missing or has a wrong value");
    reading->problems--;
    set_text(&result->summary, attribute(attributes, "message"));
    return start_details(reading, attributes);
}

static const struct {
    const char *parent, *name;
    bool (*read)(struct reading *reading, const char **attributes);
} elements[] = {
    {"", "testsuite", read_suite},
    {"testsuite", "properties", NULL},
    {"properties", "property", read_property},
    {"testsuite", "testcase", read_case},
    {"testcase", "failure", read_problem},
    {"testcase", "error", read_problem},
    {"testcase", "skipped", read_skip},
    {"testcase", "system-out", start_details},
};

static bool read_element(struct reading *reading, const char *name, const char **attributes)
{
    const char *parent = reading->depth ? reading->open[reading->depth - 1] : "";

    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        if (strcmp(elements[i].parent, parent) == 0 && strcmp(elements[i].name, name) == 0) {
            reading->open[reading->depth++] = elements[i].name;
            return !elements[i].read || elements[i].read(reading, attributes);
        }
    }
    return error_set(reading->error, "reweave writes no <%s> there", name);
}

static void stop(struct reading *reading)
{
    reading->is_sound = error_prefix(reading->error, "line %lu", XML_GetCurrentLineNumber(reading->parser));
    XML_StopParser(reading->parser, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    if (!read_element(context, name, attributes))
        stop(context);
}

static void end_details(struct reading *reading)
{
    if (reading->details)
        fclose(reading->details);
    reading->details = NULL;
}

static void on_end(void *context, const char *name)
{
    struct reading *reading = context;

    (void)name;
    end_details(reading);
    reading->depth -= reading->is_sound;
}

static void on_text(void *context, const char *text, int length)
{
    const struct reading *reading = context;

    if (reading->details)
        fwrite(text, 1, (size_t)length, reading->details);
}

/* Without a document type there are no entities, so the text cannot outgrow the file. */
static void on_document_type(void *context, const char *name, const char *system, const char *public,
                             int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    error_set(((struct reading *)context)->error, "reweave writes no <!DOCTYPE>");
    stop(context);
}

bool results_read_xml(const char *bytes, size_t size, struct test_results *results, struct error *error)
{
    struct reading reading = {
        .parser = XML_ParserCreate(NULL), .results = results, .is_sound = true, .error = error};

    XML_SetUserData(reading.parser, &reading);
    XML_SetElementHandler(reading.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reading.parser, on_text);
    XML_SetStartDoctypeDeclHandler(reading.parser, on_document_type);
    if (XML_Parse(reading.parser, bytes, (int)size, XML_TRUE) != XML_STATUS_OK && reading.is_sound)
        reading.is_sound = error_set(error, "it is neither JSON nor whole XML: %s on line %lu",
                                     XML_ErrorString(XML_GetErrorCode(reading.parser)),
                                     XML_GetCurrentLineNumber(reading.parser));
    end_details(&reading);
    XML_ParserFree(reading.parser);
    return reading.is_sound && ((reading.cases == results->count && reading.problems == 0) ||
                                error_set(error, "its tests do not add up to the suite's totals"));
}
