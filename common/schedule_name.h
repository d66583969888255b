/* What a new schedule is called. The command and the agent follow the same rules. */
#pragma once

#include "common/error.h"
#include "common/string_list.h"

#include <sys/types.h>

/* A schedule's journal lies beside it, under its name with this added. */
#define SCHEDULE_JOURNAL_SUFFIX ".journal"

/*
 * Picks a name in the current directory after the main class of a java command, whose first item is
 * the launcher: Bank.rws, then Bank-2.rws and so on. It claims the name by making an empty file, for
 * the schedule to replace, so that concurrent runs never pick the same one. The caller frees it.
 */
char *schedule_name_claim(const struct string_list *command, struct error *error);

/* Likewise, after any name and in a folder, which is "" or ends in a slash. */
char *schedule_name_claim_in(const char *folder, const char *name, struct error *error);

/* Removes the empty file of a claim, unless a schedule has replaced it. */
void schedule_name_release(const char *path);

/* Replaces %p by the process id, and %% by %. The caller frees the result. */
char *schedule_name_expand(const char *pattern, pid_t pid);

/* The pattern that expands to this name. The caller frees it. */
char *schedule_name_quote(const char *name);
