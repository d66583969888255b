/*
 * A project's defaults, from reweave.yaml.
 *
 * The keys are the long options of the subcommands, so an option needs no code to become one. There are
 * three layers: the command line hides the subcommand's section, which hides the top of the file. The
 * whole file is checked whichever subcommand runs, so a mistake shows at once.
 */
#pragma once

#include "cli/options.h"

/*
 * Finds the file, if there is one, and adds its defaults to the arguments of the `running` subcommand.
 * `syntaxes` are those of all the subcommands that take defaults.
 */
bool config_apply(const struct syntax *syntaxes, size_t count, const struct syntax *running,
                  struct arguments *arguments, struct error *error);
