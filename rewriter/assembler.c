#include "rewriter/assembler.h"

void emit(struct writer *out, enum opcode opcode)
{
    writer_u1(out, opcode);
}

void emit_indexed(struct writer *out, enum opcode opcode, uint16_t index)
{
    writer_u1(out, opcode);
    writer_u2(out, index);
}

/* Loads, stores and returns all come in the same order of types. */
static unsigned type_rank(enum value_kind kind)
{
    switch (kind) {
    case VALUE_LONG:
        return OP_LRETURN - OP_IRETURN;
    case VALUE_FLOAT:
        return OP_FRETURN - OP_IRETURN;
    case VALUE_DOUBLE:
        return OP_DRETURN - OP_IRETURN;
    case VALUE_REFERENCE:
        return OP_ARETURN - OP_IRETURN;
    case VALUE_VOID:
        return OP_RETURN - OP_IRETURN;
    default:
        return 0;
    }
}

static void emit_local(struct writer *out, enum opcode general, enum opcode first_short, enum value_kind kind,
                       uint32_t local)
{
    unsigned rank = type_rank(kind);

    if (local < SHORT_FORM_LOCALS) {
        writer_u1(out, first_short + rank * SHORT_FORM_LOCALS + local);
    } else if (local <= UINT8_MAX) {
        writer_u1(out, general + rank);
        writer_u1(out, local);
    } else {
        writer_u1(out, OP_WIDE);
        writer_u1(out, general + rank);
        writer_u2(out, local);
    }
}

void emit_load(struct writer *out, enum value_kind kind, uint32_t local)
{
    emit_local(out, OP_ILOAD, OP_ILOAD_0, kind, local);
}

void emit_store(struct writer *out, enum value_kind kind, uint32_t local)
{
    emit_local(out, OP_ISTORE, OP_ISTORE_0, kind, local);
}

void emit_pop(struct writer *out, enum value_kind kind)
{
    emit(out, value_kind_slots(kind) == 2 ? OP_POP2 : OP_POP);
}

void emit_return(struct writer *out, enum value_kind kind)
{
    writer_u1(out, OP_IRETURN + type_rank(kind));
}

uint32_t emit_load_arguments(struct writer *out, const struct value_type *arguments, size_t count,
                             uint32_t first_local)
{
    uint32_t local = first_local;

    for (size_t i = 0; i < count; i++) {
        emit_load(out, arguments[i].kind, local);
        local += value_kind_slots(arguments[i].kind);
    }
    return local;
}
