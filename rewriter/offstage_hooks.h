/* The hooks that let a replay run code outside its schedule; agent/offstage.h says why. */
#pragma once

#include "rewriter/hooks.h"

/* Writes the hook of the method's RULE_SWAP_SELF row. It comes first in the prologue. */
void hook_swap_self(struct hooked_method *method, struct writer *prologue);

/* The method's log lines that the recorded class did not have. */
struct log_lines hook_new_log_lines(const struct hooked_method *method);

/* These bracket the other planners at each instruction in turn, and mark the ends of new log lines. */
void hook_log_line_start(struct hooked_method *method, uint32_t index);
void hook_log_line_end(struct hooked_method *method, uint32_t index);
