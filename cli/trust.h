/*
 * The rule on stored commands. A schedule names the command that made it, and schedules travel, so
 * that command runs unasked only if this user has run the same launcher, arguments and directory
 * through reweave before.
 *
 * The list is $XDG_STATE_HOME/reweave/trusted, with one command a line, quoted as for a shell. It holds
 * whole commands rather than hashes, so that the user can read it and nothing can collide.
 */
#pragma once

#include "common/error.h"
#include "common/string_list.h"

/*
 * Succeeds if the command is on the list. Otherwise shows it and, on a terminal, asks whether to run
 * it and add it. `path` is the schedule's, for messages.
 */
bool trust_check(const char *path, const struct string_list *command, const char *directory,
                 struct error *error);

/* Adds a command to the list. A failure only costs a question later, so it is just a remark. */
void trust_remember(const struct string_list *command, const char *directory);

/* Adds a command that the user typed, in the form in which a schedule would store it. */
void trust_remember_typed(const struct string_list *command);
