/* The part of `replay` that `verify` shares. */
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
