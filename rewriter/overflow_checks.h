/* The hook before each of the program's calls, at which a replay can throw a recorded StackOverflowError. */
#pragma once

#include "rewriter/hooks.h"

/* For any instruction, after its other hooks have been planned. */
void hook_overflow_check(struct hooked_method *method, uint32_t index);
