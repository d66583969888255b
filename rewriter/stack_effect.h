/* What an instruction does to the depth of the operand stack, in slots. */
#pragma once

#include "rewriter/code.h"

struct stack_effect {
    unsigned pops;
    unsigned pushes;
};

/* Notes damage in the pool if the instruction names a malformed member. */
struct stack_effect stack_effect_of(const struct code *code, uint32_t index);
