/*
 * Finds a JDK for a schedule. A JDK's version is read from its `release` file, so nothing is run.
 * A version is a text that starts with its numbers, such as "17.0.9+9-LTS".
 */
#pragma once

#include <stdbool.h>

/* The version of the JDK in this folder, for the caller to free, or NULL. */
char *jdk_version_at(const char *home);

/* True if the versions have the same numbers, whoever built them. */
bool jdk_is_same_release(const char *version, const char *other);

/*
 * The launcher that suits the version better than the `stored` one does, or NULL. Best is the very release,
 * and otherwise one of the same feature release: from JAVA_HOME, the PATH or the usual folders, in that
 * order. A stored launcher that exists gives way only if it belongs to another feature release. The caller
 * frees the path, which is a real one.
 */
char *jdk_search(const char *stored, const char *version);
