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

enum exit_status {
    EXIT_PASSED = 0,
    EXIT_FAILED = 1,
    EXIT_DIVERGED = 3,
    EXIT_UNOBSERVED = 4,
    EXIT_TROUBLE = 125,
};

enum exit_status outcome_exit_status(enum outcome outcome);
