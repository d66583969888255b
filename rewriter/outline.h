/*
 * A class's outline: what a schedule keeps of it, so that a replay can tell how it has been edited.
 *
 * It has a hash of the class's logic, which is all its fields and code but the log lines, and a fingerprint
 * of each log line (log_lines.h). Line numbers, offsets and the order of constants are no part of either.
 * docs/format.md has its text.
 */
#pragma once

#include "rewriter/log_lines.h"

/* The caller frees it. It is "" for a class that is malformed, or has thousands of log lines. */
char *outline_of(const uint8_t *bytes, size_t size);

/* How a class differs from the outline of an earlier version. */
struct class_edits {
    /* By method, the log lines that are new. NULL if the two cannot be compared. */
    struct log_lines *added;
    uint32_t added_count;
    /* Log lines that have gone, and those that say something else. */
    uint32_t removed_count;
    uint32_t reworded_count;
    bool keeps_logic;
    /* The class had no initialiser, and has one now only to log. */
    bool has_added_initialiser;
};

/* The result lives in the arena. */
struct class_edits outline_compare(const char *earlier, struct span bytes, struct arena *arena);
