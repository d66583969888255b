#include "rewriter/operand_flow.h"

#include "rewriter/stack_effect.h"

/* Arguments are rarely longer than this many instructions, and the limit keeps the search linear. */
enum {
    MAX_DISTANCE = 64
};

/* Anything else ends the search, since the code may then take another way or shuffle the stack. */
static bool computes_argument(uint8_t opcode)
{
    return opcode <= OP_SALOAD || opcode == OP_DUP || (opcode >= OP_IADD && opcode < OP_IFEQ) ||
           (opcode >= OP_GETSTATIC && opcode <= OP_INSTANCEOF && opcode != OP_ATHROW);
}

bool operand_find_use(const struct code *code, uint32_t load, struct operand_use *use)
{
    unsigned above = 0;

    for (uint32_t i = load + 1; i < code->count && i <= load + MAX_DISTANCE; i++) {
        if (!computes_argument(code->instructions[i].opcode))
            return false;
        struct stack_effect effect = stack_effect_of(code, i);
        if (effect.pops > above) {
            *use = (struct operand_use){i, above};
            return effect.pops == above + 1;
        }
        above += effect.pushes - effect.pops;
    }
    return false;
}
