/* What the JVMs of a search have found between them, apart from the failure itself. */
#pragma once

#include "cli/search_jvm.h"
#include "cli/test_news.h"

struct findings {
    /* Those that ran to their end, not counting the runs that shrink or confirm a failure. */
    uint64_t schedules;
    /* The longest that a schedule had been running when the time limit cut it off. */
    uint64_t unfinished_milliseconds;
    /* When a failure was first seen, or 0. */
    int64_t failure_seen_at;
    /* Unescaped lines, without repeats. */
    struct string_list races;
    struct string_list remarks;
    /* What the schedules prove, or NULL. */
    char *coverage;
    struct test_news test;

    /* The first thing that kept reweave from doing its job, and what the JVM in question had printed. */
    bool has_trouble;
    struct error trouble;
    char *trouble_output;
    size_t trouble_output_size;
};

/* Takes the races and the remarks of an ended JVM. */
void findings_merge(struct findings *findings, const struct search_jvm *ended);

/* Says those lines of the text that have not been said yet. */
void findings_remark(struct findings *findings, const char *text);

/* The text is copied, and may be empty. */
void findings_set_coverage(struct findings *findings, const char *coverage);

void findings_note_failure(struct findings *findings);

/* `ended` may be NULL. */
void findings_note_trouble(struct findings *findings, const struct error *error, const struct jvm *ended);

void findings_free(struct findings *findings);
