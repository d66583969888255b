/*
 * A hint: what one exploring JVM passes to the next. It holds the sites known to race, which are points
 * from then on, and perhaps a failure. Its file lives only as long as one command.
 */
#pragma once

#include "common/outcome.h"
#include "explorer/plan.h"

struct hint {
    /* OUTCOME_PASS if there is no failure, and then the seed and plan mean nothing. */
    enum outcome outcome;
    uint64_t seed;
    struct plan plan;
    /* Site hashes. */
    uint32_t *racing;
    size_t racing_count;
    size_t racing_capacity;
};

void hint_add_racing(struct hint *hint, uint32_t site);
bool hint_write(const struct hint *hint, const char *path, struct error *error);

/* The hint must be zeroed. */
bool hint_read(struct hint *hint, const char *path, struct error *error);
void hint_free(struct hint *hint);
