/* What `verify` and `record --kernel` both tell of an observation, in words and in --json. */
#pragma once

#include "cli/command.h"
#include "probes/observation.h"

/* Attaches the probes. Failing that, says why, concludes the invocation as unavailable and returns NULL. */
struct probes *kernel_attach_or_conclude(struct invocation *invocation, enum probes_purpose purpose);

/* `claim` is what was checked, such as "the replay of Bank.rws". */
void kernel_report_verdict(struct json *json, const struct testimony *testimony, const char *claim);

/* The system, the events seen and lost, and the timings. Words give each thread's only if `each_thread`. */
void kernel_report_observation(struct json *json, const struct observation *observation,
                               const struct manifest *manifest, const char *java_version, bool each_thread);
