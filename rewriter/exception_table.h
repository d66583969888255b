/*
 * The exception table of a method's new code. The JVM takes the first entry that matches, so the
 * order is: entries that cover one snippet, the method's own, and those that wrap the whole method.
 */
#pragma once

#include "rewriter/layout.h"

/* Returns NULL, or else the limit that the table would pass. */
const char *exception_table_write(const struct layout *layout, struct writer *out);
