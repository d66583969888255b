/* What the JVMs that ran one test have reported between them; see common/test_report.h. */
#pragma once

#include "common/test_report.h"

/* A zeroed one is empty. */
struct test_news {
    bool has_passed;
    bool is_absent;
    /* NULL unless some JVM has given them. */
    char *name;
    char *why_skipped;
};

void test_news_merge(struct test_news *news, const struct test_report *report);
void test_news_free(struct test_news *news);
