/* Shows the kernel's timings. A figure that could not be measured is "unavailable" or null, never zero. */
#pragma once

#include "probes/observation.h"
#include "report/json.h"

/* A table of the totals, or of each thread with its histograms. */
void kernel_timings_say(const struct observation *observation, const struct manifest *manifest,
                        bool each_thread);

/* Adds the keys "threads" and "other_tasks". */
void kernel_timings_add(struct json *json, const struct observation *observation,
                        const struct manifest *manifest);
