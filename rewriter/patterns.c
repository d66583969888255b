#include "rewriter/patterns.h"

#include <fnmatch.h>
#include <string.h>

static bool any_matches(const struct patterns *patterns, const char *name)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (fnmatch(patterns->globs[i], name, 0) == 0)
            return true;
    return false;
}

bool patterns_match(const struct patterns *patterns, const char *class_name, const char *member,
                    struct arena *arena)
{
    if (!patterns->count)
        return false;

    char *name = arena_format(arena, "%s.%s", class_name, member);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    if (any_matches(patterns, name))
        return true;
    name[strlen(class_name)] = '\0';
    return any_matches(patterns, name);
}

bool patterns_select(const struct rewrite_options *options, const char *class_name, const char *method_name,
                     struct arena *arena)
{
    return (!options->include.count || patterns_match(&options->include, class_name, method_name, arena)) &&
           !patterns_match(&options->exclude, class_name, method_name, arena);
}
