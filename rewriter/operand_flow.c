#include "rewriter/operand_flow.h"

#include "common/memory.h"
#include "rewriter/descriptor.h"

/* Arguments are rarely longer than this many instructions, and the limit keeps the search linear. */
enum {
    MAX_DISTANCE = 64
};

/* In stack slots. */
struct stack_effect {
    unsigned pops;
    unsigned pushes;
};

/* What commonly computes an argument, apart from fields and calls. Any other opcode ends the search. */
static const struct {
    uint8_t first;
    uint8_t last;
    struct stack_effect effect;
} fixed_effects[] = {
    {OP_ACONST_NULL, OP_ICONST_5, {0, 1}},
    {OP_LCONST_0, OP_LCONST_1, {0, 2}},
    {OP_BIPUSH, OP_LDC_W, {0, 1}},
    {OP_LDC2_W, OP_LDC2_W, {0, 2}},
    {OP_ILOAD, OP_ILOAD, {0, 1}},
    {OP_LLOAD, OP_LLOAD, {0, 2}},
    {OP_DLOAD, OP_DLOAD, {0, 2}},
    {OP_ALOAD, OP_ILOAD_3, {0, 1}},
    {OP_LLOAD_0, OP_LLOAD_3, {0, 2}},
    {OP_DLOAD_0, OP_DLOAD_3, {0, 2}},
    {OP_ALOAD_0, OP_ALOAD_3, {0, 1}},
    {OP_IALOAD, OP_IALOAD, {2, 1}},
    {OP_LALOAD, OP_LALOAD, {2, 2}},
    {OP_AALOAD, OP_SALOAD, {2, 1}},
    {OP_DUP, OP_DUP, {1, 2}},
    {OP_IADD, OP_IADD, {2, 1}},
    {OP_ISUB, OP_ISUB, {2, 1}},
    {OP_IMUL, OP_IMUL, {2, 1}},
    {OP_IDIV, OP_IDIV, {2, 1}},
    {OP_IREM, OP_IREM, {2, 1}},
    {OP_IAND, OP_IAND, {2, 1}},
    {OP_IINC, OP_IINC, {0, 0}},
    {OP_I2L, OP_I2L, {1, 2}},
    {OP_L2I, OP_L2I, {2, 1}},
    {OP_NEW, OP_NEW, {0, 1}},
    {OP_NEWARRAY, OP_ARRAYLENGTH, {1, 1}},
    {OP_CHECKCAST, OP_INSTANCEOF, {1, 1}},
};

static struct stack_effect call_effect(const struct code *code, const char *descriptor, bool has_receiver)
{
    struct method_type type = descriptor_of_method(descriptor, code->arena, code->pool->damage);
    struct stack_effect effect = {has_receiver, value_kind_slots(type.result.kind)};

    for (size_t i = 0; i < type.argument_count; i++)
        effect.pops += value_kind_slots(type.arguments[i].kind);
    return effect;
}

static bool find_effect(const struct code *code, const struct instruction *instruction,
                        struct stack_effect *effect)
{
    uint8_t opcode = instruction->opcode;

    if (opcode >= OP_GETSTATIC && opcode <= OP_PUTFIELD) {
        const char *descriptor = pool_field(code->pool, instruction->operand).descriptor;
        unsigned slots =
            value_kind_slots(descriptor_of_field(descriptor, code->arena, code->pool->damage).kind);
        unsigned receivers = opcode >= OP_GETFIELD;

        *effect = opcode == OP_GETFIELD || opcode == OP_GETSTATIC
                      ? (struct stack_effect){receivers, slots}
                      : (struct stack_effect){receivers + slots, 0};
        return true;
    }
    if (opcode == OP_INVOKEDYNAMIC) {
        *effect = call_effect(code, pool_call_site_descriptor(code->pool, instruction->operand), false);
        return true;
    }
    if (opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEINTERFACE) {
        *effect = call_effect(code, pool_method(code->pool, instruction->operand).descriptor,
                              opcode != OP_INVOKESTATIC);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(fixed_effects); i++) {
        *effect = fixed_effects[i].effect;
        if (opcode >= fixed_effects[i].first && opcode <= fixed_effects[i].last)
            return true;
    }
    return false;
}

bool operand_find_use(const struct code *code, uint32_t load, struct operand_use *use)
{
    unsigned above = 0;
    struct stack_effect effect;

    for (uint32_t i = load + 1; i < code->count && i <= load + MAX_DISTANCE; i++) {
        if (!find_effect(code, &code->instructions[i], &effect))
            return false;
        if (effect.pops > above) {
            *use = (struct operand_use){i, above};
            return effect.pops == above + 1;
        }
        above += effect.pushes - effect.pops;
    }
    return false;
}
