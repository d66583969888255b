/* What the environment asks of the comparison. docs/benchmarks.md lists the variables. */
#pragma once

#include "common/error.h"
#include "common/string_list.h"

struct settings {
    struct string_list programs;
    /* Empty for all of them. */
    struct string_list tools;
    struct string_list seeds;
    double warm_up_seconds;
    double window_seconds;
    double cap_seconds;
    int core;
};

bool settings_read(struct settings *settings, struct error *error);
void settings_free(struct settings *settings);
