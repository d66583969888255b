/* One measurement, or the reason that there is none. */
#pragma once

#include <stdbool.h>

/* Those from FIGURE_FALSE_ALARM on mean that the tool cannot run the program. */
enum figure_kind {
    FIGURE_NOT_TAKEN,
    FIGURE_VALUE,
    FIGURE_MISSED,
    FIGURE_OTHER_FAILURE,
    FIGURE_EXHAUSTED,
    FIGURE_FALSE_ALARM,
    FIGURE_STALLED,
    FIGURE_ERROR,
    FIGURE_KIND_COUNT
};

struct figure {
    enum figure_kind kind;
    double value;
    /* As in struct task: the settings that Fray needed. */
    bool reloads_classes;
    bool walks_randomly;
};

/* What one tool did with one program. */
struct figures {
    /* Schedules a second, on the fixed variant. */
    struct figure rate;
    /* Seconds from the command's start to its end, and to its first sight of the failure if it tells. */
    struct figure command_seconds;
    struct figure search_seconds;
};
