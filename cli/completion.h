/* Completion scripts for shells, made from the same tables as the parse and the help. */
#pragma once

#include "cli/command.h"

void completion_print_bash(const struct command_list *commands, FILE *out);
void completion_print_zsh(const struct command_list *commands, FILE *out);
