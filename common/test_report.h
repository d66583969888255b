/*
 * What the glue in junit/ tells the command of a test, by way of the agent and the status page. Its failure
 * needs no word here, since that is an uncaught exception like any other.
 */
#pragma once

#include <stdbool.h>

/* A JVM's main class if it runs a test. Three arguments follow: the framework, the class and an id. */
#define TEST_MAIN_CLASS "reweave.junit.child.RunTest"

struct test_report {
    /* "begun": the JVM runs a test, and the glue says which exceptions count. */
    bool has_begun;
    /* "passed", "skipped" and "absent": some schedule ended like that. */
    bool has_passed;
    bool was_skipped;
    bool is_absent;
    char why_skipped[1024];
    /* "started": the name of the invocation, once the framework is known to have it. */
    char name[1024];
    /* "failed": the exception, serialised and in Base64. One that does not fit is left out. */
    char exception[256 * 1024];
};
