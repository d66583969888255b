/*
 * Log lines: the statements of a method that do nothing but log.
 *
 * A statement runs from one place where the operand stack is empty to the next. It is a log line if it ends
 * by calling a logger, or by storing one that it has asked for, or if it is a condition that skips nothing
 * but log lines. docs/debugging.md says what counts as a logger.
 */
#pragma once

#include "rewriter/code.h"

/* Instructions `first` to `last`. Control enters at the first, and leaves only after the last. */
struct log_line {
    uint32_t first;
    uint32_t last;
};

struct log_lines {
    /* In the order of the code. */
    struct log_line *items;
    uint32_t count;
};

/* The code must be analysed. The result lives in its arena. */
struct log_lines log_lines_find(const struct code *code);

/* Whether a field of this descriptor holds a logger. */
bool log_lines_is_logger(const char *descriptor);
