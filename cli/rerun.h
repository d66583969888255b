/*
 * What the user grants to a program that runs again from a schedule: the passwords that the schedule
 * lacks, and the network. A zeroed one grants nothing.
 */
#pragma once

#include "cli/options.h"
#include "schedules/manifest.h"

struct rerun {
    bool allows_network;
    /* Each is NAME=VALUE. Borrowed from the arguments, or NULL. */
    const struct string_list *secrets;
};

extern const struct option option_define, option_allow_network;

/* Reads those two options, and says which values the command will still lack. */
bool rerun_settle(struct rerun *rerun, const struct arguments *arguments, const struct string_list *command,
                  struct error *error);

/* Says which input the schedule does not hold, if its run took any. */
void rerun_say_lacks(const struct manifest *manifest);

/* One word of the command as it is to be run. The caller frees it. */
char *rerun_word(const struct rerun *rerun, const char *word);
