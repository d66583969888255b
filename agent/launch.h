/* How this JVM was started, as a schedule stores it. */
#pragma once

#include "schedules/manifest.h"

/* Tells the rewriter what to instrument. The lists must outlive the JVM. */
void launch_set_patterns(const struct string_list *include, const struct string_list *exclude,
                         const struct string_list *fields);

/* Fills in the fields from `command` to `fields`, and zeroes the rest. */
void launch_describe(struct manifest *manifest);
