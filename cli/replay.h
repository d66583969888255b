/* The part of `replay` that `verify` shares. */
#pragma once

#include "cli/command.h"
#include "cli/verdict.h"

/* Tells how the replay went, and concludes the invocation. `obtained` is what verdict_obtain() returned. */
void replay_report(struct invocation *invocation, const struct manifest *manifest,
                   const struct verdict *verdict, bool obtained);
