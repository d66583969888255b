#include "rewriter/outline.h"

#include "common/memory.h"
#include "common/names.h"
#include "common/random.h"
#include "rewriter/constant_hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LINE_LIMIT = 4096,
    /* Compilers leave no longer chain of gotos, but for an empty loop. */
    HOP_LIMIT = 8,
    /* The text: the logic, a digit for the initialiser, and then three parts for each log line. */
    LOGIC_DIGITS = 16,
    HEAD_DIGITS = LOGIC_DIGITS + 1,
    PART_DIGITS = 4,
    LINE_DIGITS = 3 * PART_DIGITS,
};

/* Each part of a fingerprint is 16 bits. */
/* The method, and what the line calls and reads. */
#define SHAPE UINT64_C(0xffff00000000)
/* Its constants too. */
#define WORDS UINT64_C(0x0000ffff0000)
/* How much logic comes before it. */
#define PLACE UINT64_C(0x00000000ffff)

struct outline {
    struct class_file file;
    struct damage damage;
    struct constant_hashes *constants;
    uint64_t logic;
    bool has_initialiser;
    bool initialiser_has_logic;
    /* By method, and one fingerprint for each of those lines in turn. */
    struct log_lines *lines;
    uint64_t *fingerprints;
    uint32_t count;
};

struct method {
    struct outline *outline;
    struct code code;
    struct log_lines lines;
    /* By instruction: the next that is in no log line, and how many before it are logic. Gotos are not. */
    uint32_t *resumes;
    uint32_t *ranks;
};

static bool is_goto(uint8_t opcode)
{
    return opcode == OP_GOTO || opcode == OP_GOTO_W;
}

static bool names_constant(uint8_t opcode)
{
    return (opcode >= OP_LDC && opcode <= OP_LDC2_W) || (opcode >= OP_GETSTATIC && opcode <= OP_NEW) ||
           opcode == OP_ANEWARRAY || opcode == OP_CHECKCAST || opcode == OP_INSTANCEOF ||
           opcode == OP_MULTIANEWARRAY;
}

static bool is_logic(const struct method *method, uint32_t index)
{
    return method->ranks[index + 1] > method->ranks[index];
}

static void rank_instructions(struct method *method)
{
    const struct code *code = &method->code;
    const struct log_line *line = method->lines.items;
    const struct log_line *end = line + method->lines.count;

    method->resumes = arena_take(code->arena, (code->count + 1) * sizeof *method->resumes);
    method->ranks = arena_take(code->arena, (code->count + 1) * sizeof *method->ranks);
    method->ranks[0] = 0;
    for (uint32_t i = 0; i < code->count; i++) {
        bool logs = line < end && i >= line->first;

        method->resumes[i] = logs ? UINT32_MAX : i;
        method->ranks[i + 1] = method->ranks[i] + (!logs && !is_goto(code->instructions[i].opcode));
        line += logs && i == line->last;
    }
    method->resumes[code->count] = code->count;
    for (uint32_t i = code->count; i-- > 0;)
        if (method->resumes[i] == UINT32_MAX)
            method->resumes[i] = method->resumes[i + 1];
}

/* The rank of the logic that runs next from here. A log line changes which gotos a compiler needs. */
static uint32_t destination(const struct method *method, uint32_t index)
{
    const struct code *code = &method->code;

    index = method->resumes[index];
    for (int hops = 0; hops < HOP_LIMIT && is_goto(code->instructions[index].opcode); hops++)
        index = method->resumes[code_branch_target(code, index)];
    return method->ranks[index];
}

static uint64_t hash_bytes(uint64_t hash, struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ bytes.bytes[i]) * NAME_HASH_PRIME;
    return hash;
}

static uint64_t hash_switch(const struct method *method, uint32_t index)
{
    const struct code *code = &method->code;
    struct switch_table table = code_switch(code, index);
    uint64_t hash =
        hash_bytes(destination(method, code_offset_target(code, index, table.default_offset)), table.head);

    while (table.cases.left) {
        if (table.has_keys)
            hash = random_mix(hash, reader_u4(&table.cases));
        hash = random_mix(
            hash, destination(method, code_offset_target(code, index, (int32_t)reader_u4(&table.cases))));
    }
    return hash;
}

static uint64_t hash_instruction(const struct method *method, uint32_t index)
{
    const struct code *code = &method->code;
    const struct instruction *instruction = &code->instructions[index];
    uint8_t opcode = instruction->opcode == OP_LDC_W ? OP_LDC : instruction->opcode;

    if (names_constant(opcode))
        return constant_hash(method->outline->constants, instruction->operand) + opcode;
    if (opcode_is_switch(opcode))
        return hash_switch(method, index);
    if (opcode_is_branch(opcode))
        return random_mix(opcode, destination(method, code_branch_target(code, index)));
    return hash_bytes(NAME_HASH_SEED, code_instruction_bytes(code, index));
}

static bool falls_through(uint8_t opcode)
{
    return (opcode < OP_RET || opcode > OP_RETURN) && opcode != OP_ATHROW;
}

static uint64_t hash_logic(const struct method *method)
{
    const struct code *code = &method->code;
    uint64_t hash = destination(method, 0);

    for (uint32_t i = 0; i < code->count; i++) {
        if (!is_logic(method, i))
            continue;
        uint64_t next = falls_through(code->instructions[i].opcode) ? destination(method, i + 1) : 0;

        hash = random_mix(hash + next, hash_instruction(method, i));
    }
    for (const struct exception_range *range = code->ranges; range < code->ranges + code->range_count;
         range++) {
        if (method->ranks[range->start] == method->ranks[range->end])
            continue;
        hash = random_mix(random_mix(hash, method->ranks[range->start]), method->ranks[range->end]);
        hash = random_mix(hash + destination(method, range->handler),
                          constant_hash(method->outline->constants, range->catch_type));
    }
    return hash;
}

/* Locals and branches are left out, since an edit elsewhere may renumber them. */
static uint64_t fingerprint(const struct method *method, const struct class_member *member,
                            struct log_line line)
{
    struct constant_hashes *constants = method->outline->constants;
    uint64_t shape = constant_hash(constants, member->name_index);
    uint64_t words = 0;

    for (uint32_t i = line.first; i <= line.last; i++) {
        const struct instruction *instruction = &method->code.instructions[i];

        if (names_constant(instruction->opcode))
            shape = random_mix(shape, constant_hash_of_name(constants, instruction->operand));
        if (names_constant(instruction->opcode) || instruction->opcode <= OP_SIPUSH)
            words = random_mix(words, hash_instruction(method, i));
    }
    return (shape & SHAPE) | (words & WORDS) | (method->ranks[line.first] & PLACE);
}

static uint64_t hash_declaration(const struct outline *outline, const struct class_member *member)
{
    return random_mix(constant_hash(outline->constants, member->name_index) + member->flags,
                      constant_hash(outline->constants, member->descriptor_index));
}

static void keep_lines(struct outline *outline, const struct method *method, unsigned index,
                       struct arena *arena)
{
    size_t size = method->lines.count * sizeof *method->lines.items;

    if (!size)
        return;
    outline->lines[index] =
        (struct log_lines){memcpy(arena_take(arena, size), method->lines.items, size), method->lines.count};
    for (uint32_t i = 0; i < method->lines.count; i++, outline->count++)
        if (outline->count < LINE_LIMIT)
            outline->fingerprints[outline->count] =
                fingerprint(method, &outline->file.methods.items[index], method->lines.items[i]);
}

static void add_method(struct outline *outline, unsigned index, struct arena *scratch)
{
    const struct class_member *member = &outline->file.methods.items[index];
    struct constant_pool *pool = &outline->file.pool;
    struct method method = {.outline = outline};
    struct span body;
    uint64_t logic = 0;

    if (attribute_find(member->attributes, pool, CODE_ATTRIBUTE, &body)) {
        if (!code_read(&method.code, body, pool, scratch) || !code_analyse(&method.code))
            return;
        method.lines = log_lines_find(&method.code);
        rank_instructions(&method);
        keep_lines(outline, &method, index, pool->arena);

        /* A static method that only logs and returns overrides nothing, so it is as good as absent. */
        bool has_logic = !(member->flags & ACC_STATIC) || method.ranks[method.code.count] > 1;
        if (name_equals(member->name, "<clinit>")) {
            outline->has_initialiser = true;
            outline->initialiser_has_logic = has_logic;
        }
        if (!has_logic)
            return;
        logic = hash_logic(&method);
    }
    outline->logic = random_mix(outline->logic + logic, hash_declaration(outline, member));
}

static void add_declarations(struct outline *outline)
{
    struct class_file *file = &outline->file;
    struct span body;

    outline->logic = name_hash(file->flags, file->super_name ? file->super_name : "");
    for (unsigned i = 0; i < file->interface_count; i++)
        outline->logic = name_hash((uint32_t)outline->logic, file->interfaces[i]);
    for (const struct class_member *field = file->fields.items;
         field < file->fields.items + file->fields.count; field++) {
        if (log_lines_is_logger(field->descriptor))
            continue;
        outline->logic = random_mix(outline->logic, hash_declaration(outline, field));
        if (attribute_find(field->attributes, &file->pool, "ConstantValue", &body)) {
            struct reader reader = reader_of(body);
            outline->logic =
                random_mix(outline->logic, constant_hash(outline->constants, reader_u2(&reader)));
        }
    }
}

/* It must not move, since its parts point at each other. */
static bool read_outline(struct outline *outline, struct span bytes, struct arena *arena)
{
    struct arena scratch = {0};

    *outline = (struct outline){0};
    if (!class_file_read(&outline->file, bytes, arena, &outline->damage))
        return false;
    outline->constants = constant_hashes_new(&outline->file);
    outline->lines = arena_new(arena, outline->file.methods.count, sizeof *outline->lines);
    outline->fingerprints = arena_take(arena, LINE_LIMIT * sizeof *outline->fingerprints);
    add_declarations(outline);
    for (unsigned i = 0; i < outline->file.methods.count && !outline->damage.found; i++) {
        add_method(outline, i, &scratch);
        arena_clear(&scratch);
    }
    arena_free(&scratch);
    return !outline->damage.found && outline->count <= LINE_LIMIT;
}

char *outline_of(const uint8_t *bytes, size_t size)
{
    struct arena arena = {0};
    struct outline outline;
    bool is_read = read_outline(&outline, (struct span){bytes, size}, &arena);
    char *text = memory_new(HEAD_DIGITS + (is_read ? outline.count : 0) * LINE_DIGITS + 1, 1);

    if (is_read) {
        char *end =
            text + sprintf(text, "%0*" PRIx64 "%d", LOGIC_DIGITS, outline.logic, outline.has_initialiser);

        for (uint32_t i = 0; i < outline.count; i++)
            end += sprintf(end, "%0*" PRIx64, LINE_DIGITS, outline.fingerprints[i]);
    }
    arena_free(&arena);
    return text;
}

/* Comparing */

#define MATCHED UINT64_MAX

static uint64_t parse_digits(const char *text, int count)
{
    char digits[LOGIC_DIGITS + 1];

    snprintf(digits, sizeof digits, "%.*s", count, text);
    return strtoull(digits, NULL, 16);
}

/* Pairs off fingerprints that agree in these parts, and returns how many pairs there were. */
static uint32_t match(struct outline *outline, uint64_t *earlier, uint32_t earlier_count, uint64_t parts)
{
    uint32_t pairs = 0;

    for (uint64_t *now = outline->fingerprints; now < outline->fingerprints + outline->count; now++) {
        for (uint64_t *then = earlier; then < earlier + earlier_count && *now != MATCHED; then++) {
            if (*then != MATCHED && !((*now ^ *then) & parts)) {
                *now = *then = MATCHED;
                pairs++;
            }
        }
    }
    return pairs;
}

static void keep_unmatched(const struct outline *outline, struct class_edits *edits)
{
    const uint64_t *next = outline->fingerprints;

    edits->added = outline->lines;
    for (struct log_lines *lines = edits->added; lines < edits->added + outline->file.methods.count;
         lines++) {
        uint32_t kept = 0;

        for (uint32_t i = 0; i < lines->count; i++)
            if (*next++ != MATCHED)
                lines->items[kept++] = lines->items[i];
        edits->added_count += lines->count = kept;
    }
}

struct class_edits outline_compare(const char *earlier, struct span bytes, struct arena *arena)
{
    size_t length = strlen(earlier);
    struct class_edits edits = {0};
    struct outline outline;

    if (length < HEAD_DIGITS || length > HEAD_DIGITS + LINE_LIMIT * LINE_DIGITS ||
        !read_outline(&outline, bytes, arena))
        return edits;

    uint32_t count = (uint32_t)(length - HEAD_DIGITS) / LINE_DIGITS;
    uint64_t *lines = arena_take(arena, count * sizeof *lines);

    for (size_t i = 0; i < count; i++)
        lines[i] = parse_digits(earlier + HEAD_DIGITS + i * LINE_DIGITS, LINE_DIGITS);
    uint32_t kept = match(&outline, lines, count, SHAPE | WORDS | PLACE);
    kept += match(&outline, lines, count, SHAPE | WORDS);
    edits.reworded_count = match(&outline, lines, count, SHAPE | PLACE);
    edits.removed_count = count - kept - edits.reworded_count;
    edits.keeps_logic = parse_digits(earlier, LOGIC_DIGITS) == outline.logic;
    edits.has_added_initialiser =
        earlier[LOGIC_DIGITS] == '0' && outline.has_initialiser && !outline.initialiser_has_logic;
    keep_unmatched(&outline, &edits);
    return edits;
}
