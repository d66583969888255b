#include "rewriter/overflow_checks.h"

void hook_overflow_check(struct hooked_method *method, uint32_t index)
{
    const struct instruction *instruction = &method->code.instructions[index];
    struct site_subject callee = {.ref = {"", "", ""}};

    if (!method->class->options->checks_overflow || !method->policy.guards_classes ||
        instruction->opcode < OP_INVOKEVIRTUAL || instruction->opcode > OP_INVOKEDYNAMIC ||
        !hook_prepare_extra(method))
        return;
    if (instruction->opcode != OP_INVOKEDYNAMIC)
        callee.ref.name = pool_method(method->code.pool, instruction->operand).name;
    hook_call_at(method, &method->before, BRIDGE_MAY_OVERFLOW,
                 hook_site(method, index, SITE_OVERFLOW, &callee));
    hook_commit(method, index);
}
