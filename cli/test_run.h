/* Running one test, or one invocation of it, in each of the three ways. */
#pragma once

#include "cli/command.h"
#include "cli/search_settings.h"
#include "cli/test_cases.h"
#include "cli/test_news.h"

/* What all the tests share. */
struct test_setup {
    const struct arguments *arguments;
    /* The user's command, up to the main class. */
    struct string_list java;
    /* For exploring, with a command that lacks the same. */
    struct search_settings settings;
    /* With --replay. */
    const struct input *schedule;
    const char *schedule_name;
};

struct test_run {
    /* Of this test alone, with a JSON object that goes nowhere. */
    struct invocation invocation;
    const struct test_case *test;
    /* Where a failing schedule goes, as a value of -o. */
    const char *output;
    /* These get the result, but for the row's names, details and time. */
    struct test_result *row;
    struct test_news news;
    /* See struct test_report. NULL unless the test threw. */
    char *exception;
};

/* These return false if reweave could not do its job. */
bool test_run_explore(struct test_run *run, const struct test_setup *setup, struct error *error);
bool test_run_record(struct test_run *run, const struct test_setup *setup, struct error *error);
bool test_run_replay(struct test_run *run, const struct test_setup *setup, struct error *error);

/* Whether the command has an agent that measures coverage. */
bool test_setup_is_covered(const struct test_setup *setup);

extern const struct option option_ignore_uncaught;
