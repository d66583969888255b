/* What `record --kernel` makes of its observation. */
#pragma once

#include "probes/observation.h"
#include "report/json.h"

/* Checks the recording's thread starts, and reports that, the coverage of its edges and the diagnostics. */
void kernel_recording_report(struct json *json, const struct observation *observation,
                             const struct manifest *manifest);
