#include "cli/findings.h"

#include "cli/say.h"
#include "common/clock.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

static bool contains(const struct string_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

static void add_new_lines(struct string_list *list, const char *text)
{
    char *copy = memory_string(text);

    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
        if (*line && !contains(list, line))
            string_list_add(list, line);
    free(copy);
}

void findings_merge(struct findings *findings, const struct search_jvm *ended)
{
    add_new_lines(&findings->races, ended->jvm.page->result.races);
    findings_remark(findings, ended->jvm.page->remarks);
    test_news_merge(&findings->test, &ended->jvm.page->test);
}

void findings_remark(struct findings *findings, const char *text)
{
    size_t said = findings->remarks.count;

    add_new_lines(&findings->remarks, text);
    for (; said < findings->remarks.count; said++)
        say_lines(findings->remarks.items[said]);
}

void findings_set_coverage(struct findings *findings, const char *coverage)
{
    free(findings->coverage);
    findings->coverage = *coverage ? memory_string(coverage) : NULL;
}

void findings_note_failure(struct findings *findings)
{
    if (!findings->failure_seen_at)
        findings->failure_seen_at = clock_nanos(CLOCK_MONOTONIC);
}

void findings_note_trouble(struct findings *findings, const struct error *error, const struct jvm *ended)
{
    if (findings->has_trouble)
        return;
    findings->has_trouble = true;
    findings->trouble = *error;
    if (ended)
        findings->trouble_output = jvm_output(ended, &findings->trouble_output_size);
}

void findings_free(struct findings *findings)
{
    string_list_free(&findings->races);
    string_list_free(&findings->remarks);
    free(findings->coverage);
    free(findings->trouble_output);
    test_news_free(&findings->test);
}
