/*
 * Merges the reports of a sharded search.
 *
 * Every shard runs every test, with other seeds. So each test must be in each of its N shards exactly
 * once, and what is not becomes an error row. The rule is per test, so the reports of several searches,
 * such as one for each module of a build, can be merged together.
 */
#pragma once

#include "report/test_result.h"

struct named_report {
    const char *name;
    /* As results_read() gives them. */
    struct test_results results;
};

/*
 * Adds to `merged`, in order of name: a row for each different failure of a test, or one for a test that
 * had none. For each row, `sources` gets a text with a line for every report that had the failure.
 */
void merger_merge(const struct named_report *reports, size_t count, struct test_results *merged,
                  struct string_list *sources);
