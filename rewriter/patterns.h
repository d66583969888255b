/* Matches the user's globs, which are over dotted names, against names from class files. */
#pragma once

#include "rewriter/arena.h"
#include "rewriter/rewriter.h"

/* True if a glob matches package.Class.member, or package.Class alone. */
bool patterns_match(const struct patterns *patterns, const char *class_name, const char *member,
                    struct arena *arena);

/* True if the method is to have its monitors and accesses hooked, as `include` and `exclude` have it. */
bool patterns_select(const struct rewrite_options *options, const char *class_name, const char *method_name,
                     struct arena *arena);
