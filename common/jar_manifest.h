/* What a jar's manifest says, above all about where classes are found. */
#pragma once

#include "common/string_list.h"

#include <stdbool.h>
#include <zip.h>

struct jar_manifest {
    /* Class-Path, as paths. Those of folders end in a slash. */
    struct string_list class_path;
    bool is_multi_release;
};

/* `path` is the jar's own, without symbolic links. A missing or damaged manifest says nothing. */
void jar_manifest_read(zip_t *jar, const char *path, struct jar_manifest *manifest);
void jar_manifest_free(struct jar_manifest *manifest);

/* Any attribute of the main section of the jar at this path, for the caller to free, or NULL. */
char *jar_manifest_attribute_of(const char *path, const char *name);
