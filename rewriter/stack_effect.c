#include "rewriter/stack_effect.h"

#include "rewriter/descriptor.h"

/* Two digits for each opcode in turn (JVMS 6.5): what it pops, and what it pushes. */
/* clang-format off */
static const char FIXED[] =
    "00" "01" "01010101010101" "0202" "010101" "0202"        /* nop, and the constants */
    "0101" "010102"                                          /* bipush to ldc2_w */
    "0102010201" "01010101" "02020202" "01010101" "02020202" "01010101" /* loads */
    "2122212221212121"                                       /* array loads */
    "1020102010" "10101010" "20202020" "10101010" "20202020" "10101010" /* stores */
    "3040304030303030"                                       /* array stores */
    "1020" "122334" "243546" "22"                            /* pop to swap */
    "21422142" "21422142" "21422142" "21422142" "21422142"   /* add to rem */
    "11221122" "213221322132" "214221422142" "00"            /* neg, shifts, bitwise, iinc */
    "121112" "212122" "111212" "212221" "111111"             /* conversions */
    "4121214141"                                             /* comparisons */
    "101010101010" "2020202020202020" "000100" "1010"        /* branches and switches */
    "102010201000"                                           /* returns */
    "00000000" "0000000000"                                  /* fields and calls, which vary */
    "01111111" "10" "1111" "1010" "00" "01" "1010" "0001";   /* new to jsr_w */
/* clang-format on */
_Static_assert(sizeof FIXED == 2 * (OP_JSR_W + 1) + 1, "every opcode needs its digits");

static struct stack_effect call_effect(const struct code *code, const char *descriptor, bool has_receiver)
{
    struct method_type type = descriptor_of_method(descriptor, code->arena, code->pool->damage);
    struct stack_effect effect = {has_receiver, value_kind_slots(type.result.kind)};

    for (size_t i = 0; i < type.argument_count; i++)
        effect.pops += value_kind_slots(type.arguments[i].kind);
    return effect;
}

static struct stack_effect field_effect(const struct code *code, const struct instruction *instruction)
{
    const char *descriptor = pool_field(code->pool, instruction->operand).descriptor;
    unsigned slots = value_kind_slots(descriptor_of_field(descriptor, code->arena, code->pool->damage).kind);
    unsigned objects = instruction->opcode >= OP_GETFIELD;

    if (instruction->opcode == OP_GETSTATIC || instruction->opcode == OP_GETFIELD)
        return (struct stack_effect){objects, slots};
    return (struct stack_effect){objects + slots, 0};
}

struct stack_effect stack_effect_of(const struct code *code, uint32_t index)
{
    const struct instruction *instruction = &code->instructions[index];
    size_t opcode = instruction->opcode;

    switch (opcode) {
    case OP_GETSTATIC ... OP_PUTFIELD:
        return field_effect(code, instruction);
    case OP_INVOKEVIRTUAL ... OP_INVOKEINTERFACE:
        return call_effect(code, pool_method(code->pool, instruction->operand).descriptor,
                           opcode != OP_INVOKESTATIC);
    case OP_INVOKEDYNAMIC:
        return call_effect(code, pool_call_site_descriptor(code->pool, instruction->operand), false);
    case OP_MULTIANEWARRAY:
        /* Its last byte counts the dimensions. */
        return (struct stack_effect){code->bytes.bytes[instruction[1].pc - 1], 1};
    default:
        return (struct stack_effect){FIXED[2 * opcode] - '0', FIXED[2 * opcode + 1] - '0'};
    }
}
