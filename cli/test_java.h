/* The Java command that runs tests: the user's launcher, options and class path, and what they lack. */
#pragma once

#include "cli/options.h"

extern const struct option option_class_path, option_java, option_java_option, option_record;

/*
 * Builds it up to the main class. `has_glue` says that the class path has reweave's jar already. The caller
 * frees the command in any case.
 */
bool test_java_build(const struct arguments *arguments, bool has_glue, struct string_list *command,
                     struct error *error);
