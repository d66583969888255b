/* The spans that steps begin, for the views that draw them. */
#pragma once

#include "timeline/timeline.h"

enum timeline_span {
    TIMELINE_NO_SPAN,
    /* Each of these four lasts until a step has it as `since`. */
    TIMELINE_HOLD,
    TIMELINE_BLOCKED,
    TIMELINE_WAIT,
    TIMELINE_METHOD,
    /* This lasts until the thread's next step. */
    TIMELINE_PREEMPTED,
    TIMELINE_SPANS
};

enum timeline_span timeline_span_of(const struct timeline_step *step);
const char *timeline_span_name(enum timeline_span span);

/* The lock or method, or else the step's text. It is unescaped, and the caller frees it. */
struct timeline_reader;
char *timeline_span_text(const struct timeline_reader *reader, const struct timeline_step *step);
