/* What makes two failures of one test the same failure; see report/test_result.h. */
#pragma once

#include "schedules/manifest.h"

/* `output` is the failing run's, and `report` the agent's. Either may be NULL. The caller frees the result.
 */
char *signature_of(const struct manifest *manifest, const char *output, const char *report);
