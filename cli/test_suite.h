/* Goes through the tests and their invocations, and gives each a row and, if it fails, a file. */
#pragma once

#include "cli/test_run.h"

enum test_mode {
    TEST_EXPLORE,
    TEST_RECORD,
    TEST_REPLAY,
};

struct test_suite {
    const struct test_setup *setup;
    enum test_mode mode;
    /* The value of -o until a schedule has taken it, and where the others go: "", or a name with a slash. */
    const char *output;
    char *folder;
    struct test_results *results;
    /* The same results as the glue reads them: for each a name, a status, a message and an exception. */
    struct string_list glue_fields;
};

/* Adds a row for each invocation. It stops early if the user interrupts. */
void test_suite_run(struct test_suite *suite, const struct test_case *test);

/* Adds the row of a test that is not run, since the schedule to replay is another invocation's or test's. */
void test_suite_skip(struct test_suite *suite, const struct test_case *test, bool is_unrelated,
                     const char *reason);
