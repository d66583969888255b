/* What became of one test, or of one explored program, in the form that reports for CI need. */
#pragma once

#include "common/outcome.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It owns its texts, which are unescaped and never NULL. */
struct test_result {
    /* For a program, the main class and "main". */
    char *class_name;
    char *name;
    /* OUTCOME_PASS for a test that was skipped. */
    enum outcome outcome;
    bool is_skipped;
    /* In a line: the failure, the error, or why it was skipped. Empty after a pass. */
    char *summary;
    /* All that the command said of it, with the failing run's output and the command that replays it. */
    char *details;
    /* The schedule that was kept, or empty. */
    char *file;
    /*
     * Equal for equal failures of one test, whatever the seed and the machine: the class of the exception
     * and where the program threw it, or where the threads of a deadlock wait. Empty without a failure.
     */
    char *signature;
    uint64_t schedules;
    uint64_t milliseconds;
};

struct test_results {
    struct test_result *items;
    size_t count;
    size_t capacity;
};
