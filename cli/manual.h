/* The manual page, made from the same tables as the parse and the help. */
#pragma once

#include "cli/command.h"

/* Prints it in the man macros of roff. */
void manual_print(const struct command_list *commands, FILE *out);
