/* The paths that a java command names, and where in its words they stand. */
#pragma once

#include "common/string_list.h"

enum path_role {
    /* An entry of the class path or a module path, or the jar or source file to run. */
    PATH_PROGRAM,
    /* Another file that the launcher reads: an agent or an @argfile. */
    PATH_TOOL,
    /* Something that starts with a slash anywhere else, as in a -D value. It may be no path at all. */
    PATH_MENTION,
};

struct named_path {
    enum path_role role;
    /* Without the wildcard that may end an entry. The caller may replace it. */
    char *text;
    size_t word, start, length;
};

struct named_paths {
    struct named_path *items;
    size_t count, capacity;
};

/* The command's first word is the launcher, which is not among them. */
struct named_paths named_paths_find(const struct string_list *command);

/* Appends the command's arguments, each path with the text that it has now. */
void named_paths_rebuild(const struct named_paths *paths, const struct string_list *command,
                         struct string_list *rebuilt);

void named_paths_free(struct named_paths *paths);
