/* Matches the user's globs, which are over dotted names, against names from class files. */
#pragma once

#include "rewriter/arena.h"
#include "rewriter/rewriter.h"

/* True if a glob matches package.Class.member, or package.Class alone. */
bool patterns_match(const struct patterns *patterns, const char *class_name, const char *member,
                    struct arena *arena);
