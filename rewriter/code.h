/*
 * A method's Code attribute (JVMS 4.7.3), decoded.
 *
 * Most methods have no point, so decoding has two steps: code_read lists the instructions, and
 * code_analyse works out the rest. From then on a place in the code is an instruction's index, and
 * `count` stands for the end.
 */
#pragma once

#include "rewriter/class_file.h"
#include "rewriter/opcodes.h"

#define CODE_ATTRIBUTE "Code"

enum {
    CODE_LIMIT = UINT16_MAX,
    CATCH_ANY = 0
};

struct instruction {
    uint16_t pc;
    /* A constant's index, a local's, or a short branch's offset. */
    uint16_t operand;
    /* For `wide`, the opcode that it widens. */
    uint8_t opcode;
};

struct exception_range {
    uint32_t start;
    uint32_t end;
    uint32_t handler;
    uint16_t catch_type;
};

struct code {
    struct constant_pool *pool;
    struct arena *arena;
    uint16_t max_stack;
    uint16_t max_locals;
    struct span bytes;
    /* One more than `count`: the last holds only the code's length, as its pc. */
    struct instruction *instructions;
    uint32_t count;
    bool has_invoke;
    bool has_monitor;
    struct span exception_table;
    struct attribute_list attributes;

    /* The rest is set by code_analyse. */
    struct exception_range *ranges;
    uint32_t range_count;
    /* By pc, up to and including the length: the instruction that holds that byte. */
    uint16_t *index_at;
    /* By instruction. */
    uint16_t *lines;
    bool *is_target;
};

/* A tableswitch or a lookupswitch. */
struct switch_table {
    int32_t default_offset;
    /* The bounds of a tableswitch, or the number of pairs. */
    struct span head;
    /* Offsets, each after its key if `has_keys`. */
    struct reader cases;
    bool has_keys;
};

/* These two note damage in the pool when they fail. */
bool code_read(struct code *code, struct span attribute, struct constant_pool *pool, struct arena *arena);
bool code_analyse(struct code *code);

/* The instruction that starts at `pc`. If none does, notes damage in `what` and returns 0. */
uint32_t code_index_of(const struct code *code, int64_t pc, const char *what);

struct span code_instruction_bytes(const struct code *code, uint32_t index);
uint32_t code_branch_target(const struct code *code, uint32_t index);
uint32_t code_offset_target(const struct code *code, uint32_t index, int32_t offset);
struct switch_table code_switch(const struct code *code, uint32_t index);

/* The zero bytes that follow the opcode of a switch at `pc`. */
static inline uint32_t switch_padding(uint32_t pc)
{
    return sizeof(int32_t) - 1 - pc % sizeof(int32_t);
}

static inline bool opcode_is_switch(uint8_t opcode)
{
    return opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH;
}

static inline bool opcode_is_conditional(uint8_t opcode)
{
    return (opcode >= OP_IFEQ && opcode <= OP_IF_ACMPNE) || opcode == OP_IFNULL || opcode == OP_IFNONNULL;
}

static inline bool opcode_is_wide_branch(uint8_t opcode)
{
    return opcode == OP_GOTO_W || opcode == OP_JSR_W;
}

static inline bool opcode_is_branch(uint8_t opcode)
{
    return opcode_is_conditional(opcode) || opcode == OP_GOTO || opcode == OP_JSR ||
           opcode_is_wide_branch(opcode);
}
