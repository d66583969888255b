/* Turns the value of a setting in reweave.yaml into what the option would have had on the command line. */
#pragma once

#include "cli/config_file.h"
#include "cli/options.h"

/*
 * Adds to `values` as arguments_add_default() takes them. A relative path is taken from the folder of the
 * file at `path`.
 */
bool config_value_convert(const struct config_setting *setting, const struct option *option, const char *path,
                          struct string_list *values, struct error *error);
