/* The files that `show` writes for other programs: a page for a browser, and a trace for Perfetto. */
#pragma once

#include "cli/command.h"
#include "report/view_input.h"

extern const struct option option_sources;

/* Whether either file was asked for. */
bool show_files_are_wanted(const struct arguments *arguments);

bool show_files_write(struct invocation *invocation, const struct view_input *input, struct error *error);
