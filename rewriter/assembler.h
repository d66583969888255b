/* Writes single instructions, each in its shortest form. */
#pragma once

#include "rewriter/bytes.h"
#include "rewriter/descriptor.h"
#include "rewriter/opcodes.h"

void emit(struct writer *out, enum opcode opcode);

/* For the instructions whose one operand is a constant's index. */
void emit_indexed(struct writer *out, enum opcode opcode, uint16_t index);

void emit_load(struct writer *out, enum value_kind kind, uint32_t local);
void emit_store(struct writer *out, enum value_kind kind, uint32_t local);
void emit_pop(struct writer *out, enum value_kind kind);
void emit_return(struct writer *out, enum value_kind kind);

/* Loads a method's arguments from consecutive locals. Returns the first local after them. */
uint32_t emit_load_arguments(struct writer *out, const struct value_type *arguments, size_t count,
                             uint32_t first_local);
