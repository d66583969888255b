/* The parts of `replay` that `verify` and `test` share. */
#pragma once

#include "cli/command.h"
#include "cli/input.h"
#include "cli/verdict.h"

typedef bool replay_job(struct invocation *invocation, const struct input *input,
                        struct replay_request *request, struct error *error);

/* Opens the schedule that the operand names, chooses the command, and does the job with them. */
bool replay_with(struct invocation *invocation, replay_job *job, struct error *error);

/* Tells how the replay went, and concludes the invocation. `obtained` is what verdict_obtain() returned. */
void replay_report(struct invocation *invocation, const struct manifest *manifest,
                   const struct verdict *verdict, bool obtained);

/*
 * Replays, mends a data race if need be, and reports. `keep_as` is as for mend(). The caller frees the
 * verdict in every case.
 */
bool replay_and_report(struct invocation *invocation, const struct replay_request *request,
                       const char *keep_as, struct verdict *verdict, struct error *error);
