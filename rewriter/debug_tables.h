/*
 * Relocates the attributes of Code that only describe it: line numbers, local variables and type
 * annotations. What starts at offset 0 still does, so a hook in the prologue has the method's first
 * line and its arguments in scope.
 */
#pragma once

#include "rewriter/layout.h"

/* Writes the attribute's new body. Returns false if it is none of those. Notes damage in the pool. */
bool debug_table_relocate(const struct layout *layout, const struct attribute *attribute, struct writer *out);
