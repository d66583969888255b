/*
 * The two files that a run needs: the Java launcher that a command names, and reweave's agent.
 *
 * The agent's option goes right after a command's first word, so that word must be a launcher, or a
 * script that ends in `exec java "$@"`. Whether a script does so shows only once it has run.
 */
#pragma once

#include "common/error.h"

/*
 * Finds the program as a shell would, and refuses one that is clearly no launcher. Returns an absolute
 * path to free. Links are not followed, since version managers tell their tools apart by name.
 */
char *launcher_find(const char *name, struct error *error);

#define LAUNCHER_AGENT "libreweave.so"
#define LAUNCHER_GLUE "reweave-junit.jar"

/* One of those two, in ../lib from the command. The caller frees the path. */
char *launcher_find_library(const char *name, struct error *error);
