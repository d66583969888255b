/*
 * The timeline as one HTML file that needs no other: the viewer in page/web/, and the run as JSON.
 *
 * A page holds a bounded number of steps, so that it opens at once. Of a longer run it has those that lead
 * up to the failure.
 */
#pragma once

#include "page/sources.h"
#include "report/view_input.h"

enum {
    PAGE_STEP_LIMIT = 250 * 1000,
    PAGE_TEXT_BYTES_LIMIT = 32 << 20,
};

/* What went into a page. */
struct page_contents {
    uint64_t steps;
    uint64_t steps_left_out;
    struct sources sources;
};

/* Source files are looked for in `folders`. The caller zeroes `contents`, and frees its sources. */
bool page_write(FILE *out, const struct view_input *input, const struct string_list *folders,
                struct page_contents *contents, struct error *error);
