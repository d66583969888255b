/* How a run ended. */
#pragma once

#include <stdbool.h>

enum outcome {
    OUTCOME_PASS,
    OUTCOME_EXCEPTION,
    OUTCOME_EXIT,
    OUTCOME_DEADLOCK,
    OUTCOME_LIVELOCK,
    OUTCOME_DIVERGED,
    OUTCOME_ERROR,
};

/* The word that manifests and --json use. */
const char *outcome_name(enum outcome outcome);
bool outcome_parse(const char *name, enum outcome *outcome);
