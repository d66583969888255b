/*
 * Carrying a failing schedule over to an edited program, or to another patch release of its JDK.
 *
 * A schedule holds the events inside the JDK's classes, and a patch may add or remove some. The turns then
 * still say nearly everything. So a search follows them as far as they fit, and writes a schedule for this
 * program and JDK if that gives the same failure. The user is told that this is a new schedule, and no exact
 * replay.
 */
#pragma once

#include "cli/command.h"
#include "cli/verdict.h"

/* Whether an edit, or another release of the JDK, is the known reason why the replay of a failure diverged.
 */
bool adaptation_may_help(const struct manifest *manifest, const struct verdict *verdict);

/*
 * If the search succeeds, reports the failure, concludes the invocation, and replaces the verdict by that of
 * the new schedule's replay. Otherwise it reports the divergence.
 */
void adaptation_try(struct invocation *invocation, const struct replay_request *request,
                    struct verdict *verdict);
