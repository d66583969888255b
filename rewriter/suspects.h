/*
 * Suspects: plain fields, and collections held in fields, that a class's own code shows to be racy.
 *
 * A recording orders their accesses, since a race that happens thousands of times cannot be mended by
 * searching at replay. The choice rests on this one class file, so a recording and its replay agree
 * whatever order classes load in. A wrong guess costs time or a search, and never correctness.
 * docs/races.md has the rules.
 */
#pragma once

#include "rewriter/log_lines.h"

/* What to do at one instruction, which is a field access or a simple call on a collection. */
struct suspect_access {
    bool is_ordered;
    /* These are for a call. */
    bool writes;
    uint8_t argument_slots;
};

/*
 * By method and then by instruction, with NULL for a method that has none. Returns NULL if the class
 * is malformed, which is left for the rewriting itself to report. `ignored` is NULL, or by method the
 * log lines that the recorded class did not have.
 */
struct suspect_access **suspects_find(const struct class_file *file, const struct log_lines *ignored,
                                      struct arena *arena);
