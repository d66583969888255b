/* reweave merge: makes one report of those that the shards of a search wrote. */
#include "cli/command.h"
#include "cli/paths.h"
#include "common/memory.h"
#include "common/text.h"
#include "report/merger.h"
#include "report/results_reader.h"
#include "report/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Room for the output of many failing runs, and well within what the parsers can count. */
enum {
    REPORT_LIMIT = 512 * 1024 * 1024
};

/* A report that cannot be read stands as one error, so that the failures in the others still show. */
static void read_report(struct named_report *report)
{
    struct error error;
    size_t size;
    char *bytes = path_read_file(report->name, REPORT_LIMIT, &size, &error);
    bool is_read =
        bytes && (results_read(bytes, size, &report->results, &error) ||
                  error_prefix(&error, "%s is not a whole report of explore or test", report->name));

    if (!is_read)
        test_results_add_own(&report->results, "merge", OUTCOME_ERROR, error.message);
    free(bytes);
}

static void print_problem(const struct test_result *result, const char *sources)
{
    char *heading = test_result_is_own(result)
                        ? memory_format("%s: %s", outcome_name(result->outcome), result->summary)
                        : memory_format("%s in %s#%s: %s", outcome_name(result->outcome), result->class_name,
                                        result->name, result->summary);
    struct string_list lines = string_list_split(sources, '\n');

    text_print(stdout, heading);
    for (size_t i = 0; i < lines.count; i++) {
        fputs(*lines.items[i] ? "\n  " : "\n", stdout);
        text_print(stdout, lines.items[i]);
    }
    string_list_free(&lines);
    free(heading);
}

static void report_totals(const struct test_results *merged, size_t reports, struct json *json)
{
    struct test_totals totals = test_results_total(merged);

    printf("%zu report%s, %" PRIu64
           " schedule%s: %zu passed, %zu skipped, %zu different failure%s, %zu error%s\n",
           reports, summary_plural(reports), totals.schedules, summary_plural(totals.schedules),
           merged->count - totals.skipped - totals.failures - totals.errors, totals.skipped, totals.failures,
           summary_plural(totals.failures), totals.errors, summary_plural(totals.errors));
    json_unsigned(json, "reports", reports);
    json_unsigned(json, "schedules", totals.schedules);
}

static bool run(struct invocation *invocation, struct error *error)
{
    const struct string_list *names = &invocation->arguments.operands;
    struct named_report *reports = memory_new(names->count, sizeof *reports);
    struct test_results *merged = &invocation->results;
    struct string_list sources = {0};

    (void)error;
    for (size_t i = 0; i < names->count; i++) {
        reports[i].name = names->items[i];
        read_report(&reports[i]);
    }
    merger_merge(reports, names->count, merged, &sources);
    for (size_t i = 0; i < merged->count; i++)
        if (merged->items[i].outcome != OUTCOME_PASS)
            print_problem(&merged->items[i], sources.items[i]);
    report_totals(merged, names->count, invocation->json);
    invocation_conclude(invocation, test_results_worst(merged));

    for (size_t i = 0; i < names->count; i++)
        test_results_free(&reports[i].results);
    free(reports);
    string_list_free(&sources);
    return true;
}

static const struct option *const options[] = {&option_junit_xml, NULL};

const struct command command_merge = {
    .syntax.name = "merge",
    .syntax.synopsis = "REPORT... [OPTIONS]",
    .syntax.description =
        "Merges the reports that explore or test wrote with --json or --junit-xml, one for each shard,\n"
        "and lists each different failure once.\n"
        "\n"
        "Exit status: 125 if a shard is missing, given twice, damaged or ended in an error. Otherwise 1\n"
        "if any found a failure, 3 if one only saw a failure that would not replay, and 0 if all passed.\n",
    .syntax.options = options,
    .syntax.operand = "the reports to merge",
    .syntax.has_many_operands = true,
    .summary = "merge the reports of a sharded search, and group equal failures",
    .run = run,
};
