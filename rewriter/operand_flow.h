/* Follows a value on the operand stack through straight-line code, to the instruction that takes it. */
#pragma once

#include "rewriter/code.h"

struct operand_use {
    uint32_t index;
    /* How many slots lie above the value there. */
    unsigned above;
};

/*
 * Follows the reference that instruction `load` pushes. Returns true if it is the first operand of the
 * instruction that takes it, as a receiver is, and false if it is another or cannot be followed.
 */
bool operand_find_use(const struct code *code, uint32_t load, struct operand_use *use);
