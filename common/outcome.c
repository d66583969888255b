#include "common/outcome.h"

#include "common/memory.h"

#include <string.h>

static const char *const names[] = {
    [OUTCOME_PASS] = "pass",         [OUTCOME_EXCEPTION] = "exception", [OUTCOME_EXIT] = "exit",
    [OUTCOME_DEADLOCK] = "deadlock", [OUTCOME_LIVELOCK] = "livelock",   [OUTCOME_DIVERGED] = "diverged",
    [OUTCOME_ERROR] = "error",
};

const char *outcome_name(enum outcome outcome)
{
    return names[(unsigned)outcome < COUNT_OF(names) ? outcome : OUTCOME_ERROR];
}

bool outcome_parse(const char *name, enum outcome *outcome)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(names[i], name) == 0) {
            *outcome = (enum outcome)i;
            return true;
        }
    }
    return false;
}

enum exit_status outcome_exit_status(enum outcome outcome)
{
    switch (outcome) {
    case OUTCOME_PASS:
        return EXIT_PASSED;
    case OUTCOME_DIVERGED:
        return EXIT_DIVERGED;
    case OUTCOME_ERROR:
        return EXIT_TROUBLE;
    default:
        return EXIT_FAILED;
    }
}
