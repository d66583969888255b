/*
 * Commands as a shell would take them. The text is one line that is safe on a terminal, and different
 * commands never give the same text. The caller frees the results.
 */
#pragma once

#include "common/string_list.h"

char *shell_quote(const char *word);
char *shell_join(const struct string_list *words);
