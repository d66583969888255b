#include "cli/test_news.h"

#include "common/memory.h"

#include <stdlib.h>

void test_news_merge(struct test_news *news, const struct test_report *report)
{
    news->has_passed |= report->has_passed;
    news->is_absent |= report->is_absent;
    if (*report->name && !news->name)
        news->name = memory_string(report->name);
    if (report->was_skipped && !news->why_skipped)
        news->why_skipped = memory_string(*report->why_skipped ? report->why_skipped : "no reason was given");
}

void test_news_free(struct test_news *news)
{
    free(news->name);
    free(news->why_skipped);
}
