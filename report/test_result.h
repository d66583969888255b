/* What became of one test, or of one explored program, in the form that reports for CI need. */
#pragma once

#include "common/outcome.h"
#include "report/json.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It owns its texts, which are unescaped. Reports take NULL for an empty one. */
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

void test_result_free(struct test_result *result);

/* A zeroed one is empty. */
struct test_results {
    struct test_result *items;
    size_t count;
    size_t capacity;
    uint64_t seed;
    /* I and N of --shard I/N, so `shard` counts from 1. Both are 0 without that option. */
    uint32_t shard;
    uint32_t shards;
};

/* Adds a zeroed row, which stays where it is until the next one is added. */
struct test_result *test_results_add(struct test_results *results);
void test_results_free(struct test_results *results);

/* Adds a row that stands for no test, but for the trouble of a whole subcommand. No text of it is NULL. */
void test_results_add_own(struct test_results *results, const char *name, enum outcome outcome,
                          const char *summary);
bool test_result_is_own(const struct test_result *result);

/* Fails unless the seconds are a time that a search can have taken. */
bool test_result_time(double seconds, uint64_t *milliseconds);

struct test_totals {
    /* A divergence counts as a failure. */
    size_t failures, errors, skipped;
    uint64_t schedules, milliseconds;
};

struct test_totals test_results_total(const struct test_results *results);

/* The worst outcome decides the exit status: an error, else a failure, else a divergence, else a pass. */
bool test_result_is_worse(enum outcome outcome, enum outcome other);
enum outcome test_results_worst(const struct test_results *results);

/* Writes the keys "search", with the seed and the shard, and "tests". */
void test_results_write_json(const struct test_results *results, struct json *json);
