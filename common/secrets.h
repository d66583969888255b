/*
 * Passwords on a Java command line. Schedules travel, so wherever reweave stores a command, the value of
 * a password-like -D option gives way to a placeholder. docs/production.md has the rules.
 */
#pragma once

#include "common/string_list.h"

#include <stdbool.h>

#define SECRET_PLACEHOLDER "LEFT-OUT-BY-REWEAVE"

/* Whether the text has a URL with a password, or a setting such as "password=x", anywhere in it. */
bool secrets_found_in(const char *text);

/* A copy of the command that is fit to store. */
struct string_list secrets_leave_out(const struct string_list *command);

/* The property's name, for the caller to free, if the word is an option that lacks its value. Else NULL. */
char *secrets_lacking_name(const char *word);
