/* What the page and the Perfetto trace are made from. */
#pragma once

#include "schedules/manifest.h"

struct view_input {
    /* The schedule, as the user knows it, and where it can be opened. */
    const char *name;
    const char *schedule;
    const struct manifest *manifest;
    /* For timeline_open(). */
    const char *timeline;
    /* As a replay would report it, so that a worker's exception is a failure. */
    enum outcome outcome;
};
