#include "rewriter/code.h"

#include "common/names.h"

enum {
    EXCEPTION_ENTRY_SIZE = 4 * sizeof(uint16_t),
    IRREGULAR = UINT8_MAX
};

/* The bytes that follow each opcode. */
static const uint8_t operand_sizes[UINT8_MAX + 1] = {
    [OP_BIPUSH] = 1,
    [OP_SIPUSH] = 2,
    [OP_LDC] = 1,
    [OP_LDC_W... OP_LDC2_W] = 2,
    [OP_ILOAD... OP_ALOAD] = 1,
    [OP_ISTORE... OP_ASTORE] = 1,
    [OP_IINC] = 2,
    [OP_IFEQ... OP_JSR] = 2,
    [OP_RET] = 1,
    [OP_TABLESWITCH... OP_LOOKUPSWITCH] = IRREGULAR,
    [OP_GETSTATIC... OP_INVOKESTATIC] = 2,
    [OP_INVOKEINTERFACE... OP_INVOKEDYNAMIC] = 4,
    [OP_NEW] = 2,
    [OP_NEWARRAY] = 1,
    [OP_ANEWARRAY] = 2,
    [OP_CHECKCAST... OP_INSTANCEOF] = 2,
    [OP_WIDE] = IRREGULAR,
    [OP_MULTIANEWARRAY] = 3,
    [OP_IFNULL... OP_IFNONNULL] = 2,
    [OP_GOTO_W... OP_JSR_W] = 4,
    [OP_JSR_W + 1 ... UINT8_MAX] = IRREGULAR,
};

/* The reader stands just after the opcode. */
static struct switch_table read_switch(struct reader *reader, const struct instruction *instruction)
{
    struct switch_table table = {.has_keys = instruction->opcode == OP_LOOKUPSWITCH};

    reader_take(reader, switch_padding(instruction->pc));
    table.default_offset = (int32_t)reader_u4(reader);

    const uint8_t *head = reader->next;
    int64_t first = (int32_t)reader_u4(reader);
    int64_t words = table.has_keys ? first * 2 : (int32_t)reader_u4(reader) - first + 1;
    table.head = reader_since(reader, head);
    table.cases = reader_of(reader_take(reader, words < 0 ? SIZE_MAX : (size_t)words * sizeof(int32_t)));
    return table;
}

/* Returns false for an opcode that does not exist, or that `wide` does not apply to. */
static bool read_irregular(struct reader *reader, struct instruction *instruction)
{
    if (opcode_is_switch(instruction->opcode)) {
        read_switch(reader, instruction);
        return true;
    }
    if (instruction->opcode != OP_WIDE)
        return false;

    uint8_t opcode = instruction->opcode = reader_u1(reader);
    instruction->operand = reader_u2(reader);
    if (opcode == OP_IINC)
        reader_u2(reader);
    return (opcode >= OP_ILOAD && opcode <= OP_ALOAD) || (opcode >= OP_ISTORE && opcode <= OP_ASTORE) ||
           opcode == OP_IINC || opcode == OP_RET;
}

static bool read_instructions(struct code *code)
{
    struct reader reader = reader_of(code->bytes);
    struct instruction *next = arena_take(code->arena, (code->bytes.size + 1) * sizeof *next);

    code->instructions = next;
    for (; reader.left; next++) {
        uint16_t pc = (uint16_t)(code->bytes.size - reader.left);
        uint8_t opcode = reader_u1(&reader);
        uint8_t size = operand_sizes[opcode];

        *next = (struct instruction){.pc = pc, .opcode = opcode};
        if (size == 1) {
            next->operand = reader_u1(&reader);
        } else if (size == IRREGULAR) {
            if (!read_irregular(&reader, next))
                return damage_note(code->pool->damage, "the opcode at offset %u is not valid", pc);
        } else if (size) {
            next->operand = reader_u2(&reader);
            reader_take(&reader, size - sizeof(uint16_t));
        }
        code->has_invoke |= opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEDYNAMIC;
        code->has_monitor |= opcode == OP_MONITORENTER || opcode == OP_MONITOREXIT;
    }
    if (reader.failed)
        return damage_note(code->pool->damage, "an instruction runs past the end of the code");
    *next = (struct instruction){.pc = (uint16_t)code->bytes.size};
    code->count = (uint32_t)(next - code->instructions);
    return true;
}

bool code_read(struct code *code, struct span attribute, struct constant_pool *pool, struct arena *arena)
{
    struct reader reader = reader_of(attribute);

    *code = (struct code){.pool = pool, .arena = arena};
    code->max_stack = reader_u2(&reader);
    code->max_locals = reader_u2(&reader);
    code->bytes = reader_take(&reader, reader_u4(&reader));
    code->exception_table = reader_take(&reader, (size_t)reader_u2(&reader) * EXCEPTION_ENTRY_SIZE);
    code->attributes = attribute_list_read(&reader);
    if (!reader_finished(&reader))
        return damage_note(pool->damage, "the Code attribute has the wrong length");
    if (!code->bytes.size || code->bytes.size > CODE_LIMIT)
        return damage_note(pool->damage, "the code is %zu bytes long", code->bytes.size);
    return read_instructions(code);
}

uint32_t code_index_of(const struct code *code, int64_t pc, const char *what)
{
    if (pc >= 0 && pc < (int64_t)code->bytes.size && code->instructions[code->index_at[pc]].pc == pc)
        return code->index_at[pc];
    damage_note(code->pool->damage, "%s names offset %lld, where no instruction starts", what, (long long)pc);
    return 0;
}

struct span code_instruction_bytes(const struct code *code, uint32_t index)
{
    const struct instruction *instruction = &code->instructions[index];

    return (struct span){code->bytes.bytes + instruction->pc, (size_t)(instruction[1].pc - instruction->pc)};
}

uint32_t code_offset_target(const struct code *code, uint32_t index, int32_t offset)
{
    return code_index_of(code, (int64_t)code->instructions[index].pc + offset, "a branch");
}

uint32_t code_branch_target(const struct code *code, uint32_t index)
{
    struct reader reader = reader_of(code_instruction_bytes(code, index));
    bool is_wide = opcode_is_wide_branch(reader_u1(&reader));

    return code_offset_target(code, index,
                              is_wide ? (int32_t)reader_u4(&reader) : (int16_t)reader_u2(&reader));
}

struct switch_table code_switch(const struct code *code, uint32_t index)
{
    struct reader reader = reader_of(code_instruction_bytes(code, index));

    reader_u1(&reader);
    return read_switch(&reader, &code->instructions[index]);
}

static void index_bytes(struct code *code)
{
    code->index_at = arena_take(code->arena, (code->bytes.size + 1) * sizeof *code->index_at);
    for (uint32_t i = 0; i < code->count; i++)
        for (uint32_t pc = code->instructions[i].pc; pc < code->instructions[i + 1].pc; pc++)
            code->index_at[pc] = (uint16_t)i;
    code->index_at[code->bytes.size] = (uint16_t)code->count;
}

static void mark_switch_targets(struct code *code, uint32_t index)
{
    struct switch_table table = code_switch(code, index);

    code->is_target[code_offset_target(code, index, table.default_offset)] = true;
    while (table.cases.left) {
        if (table.has_keys)
            reader_u4(&table.cases);
        code->is_target[code_offset_target(code, index, (int32_t)reader_u4(&table.cases))] = true;
    }
}

static void mark_targets(struct code *code)
{
    code->is_target = arena_new(code->arena, code->count + 1, sizeof *code->is_target);
    for (uint32_t i = 0; i < code->count; i++) {
        if (opcode_is_branch(code->instructions[i].opcode))
            code->is_target[code_branch_target(code, i)] = true;
        else if (opcode_is_switch(code->instructions[i].opcode))
            mark_switch_targets(code, i);
    }
}

static void read_ranges(struct code *code)
{
    static const char what[] = "the exception table";
    struct reader reader = reader_of(code->exception_table);

    code->range_count = (uint32_t)(code->exception_table.size / EXCEPTION_ENTRY_SIZE);
    code->ranges = arena_take(code->arena, code->range_count * sizeof *code->ranges);
    for (uint32_t i = 0; i < code->range_count; i++) {
        struct exception_range *range = &code->ranges[i];

        range->start = code_index_of(code, reader_u2(&reader), what);
        uint16_t end = reader_u2(&reader);
        range->end = end == code->bytes.size ? code->count : code_index_of(code, end, what);
        range->handler = code_index_of(code, reader_u2(&reader), what);
        range->catch_type = reader_u2(&reader);
        code->is_target[range->handler] = true;
        if (range->start >= range->end)
            damage_note(code->pool->damage, "the exception table has a range that covers nothing");
    }
}

static void read_line_table(struct code *code, struct span body)
{
    struct reader reader = reader_of(body);

    for (unsigned count = reader_u2(&reader); count && !reader.failed; count--) {
        uint16_t pc = reader_u2(&reader);
        uint16_t line = reader_u2(&reader);

        if (pc >= code->bytes.size)
            reader.failed = true;
        else if (!code->lines[code->index_at[pc]])
            code->lines[code->index_at[pc]] = line;
    }
    if (!reader_finished(&reader))
        damage_note(code->pool->damage, "the LineNumberTable is malformed");
}

/* The entries come in any order, and there may be several tables. */
static void read_lines(struct code *code)
{
    struct reader reader = reader_of(code->attributes.bytes);
    struct attribute attribute;

    code->lines = arena_new(code->arena, code->count, sizeof *code->lines);
    while (attribute_next(&reader, code->pool, &attribute))
        if (name_equals(attribute.name, "LineNumberTable"))
            read_line_table(code, attribute.body);
    for (uint32_t i = 1; i < code->count; i++)
        if (!code->lines[i])
            code->lines[i] = code->lines[i - 1];
}

bool code_analyse(struct code *code)
{
    index_bytes(code);
    mark_targets(code);
    read_ranges(code);
    read_lines(code);
    return !code->pool->damage->found;
}
