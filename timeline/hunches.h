/* Finds the hunches in a timeline. */
#pragma once

#include "common/error.h"
#include "common/hunches.h"

/* Past the limit it keeps those about cycles, and then the rarest. `path` is as for timeline_open(). */
bool timeline_find_hunches(const char *path, struct hunches *hunches, struct error *error);
