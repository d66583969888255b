#include "tests/support/rewriting.h"

#include "common/memory.h"
#include "common/names.h"
#include "rewriter/class_shapes.h"
#include "rewriter/site_table.h"
#include "tests/support/test.h"

static uint8_t *read_source(void *context, uint64_t loader, const char *name, size_t *size)
{
    struct rewriting *rewriting = context;

    (void)loader;
    rewriting->source_requests++;
    for (size_t i = 0; i < rewriting->source_count; i++) {
        struct span bytes = rewriting->sources[i];
        struct class_file file;

        assert_true(class_file_read(&file, bytes, &rewriting->arena, &rewriting->damage));
        if (name_equals(file.name, name)) {
            *size = bytes.size;
            return memcpy(memory_new(bytes.size, 1), bytes.bytes, bytes.size);
        }
    }
    return NULL;
}

int rewriting_setup(void **state)
{
    struct rewriting *rewriting = memory_new(1, sizeof *rewriting);

    rewriting->options.sites = site_table_new();
    rewriting->options.shapes = class_shapes_new(read_source, rewriting);
    *state = rewriting;
    return 0;
}

int rewriting_teardown(void **state)
{
    struct rewriting *rewriting = *state;

    rewrite_result_free(&rewriting->result);
    site_table_free(rewriting->options.sites);
    class_shapes_free(rewriting->options.shapes);
    arena_free(&rewriting->arena);
    free(rewriting);
    return 0;
}

void rewriting_offer(struct rewriting *rewriting, struct class_builder *builder)
{
    assert_true(rewriting->source_count < MAX_SOURCE_CLASSES);
    rewriting->sources[rewriting->source_count++] = class_builder_finish(builder, &rewriting->arena);
}

void rewriting_run_bytes(struct rewriting *rewriting, struct span bytes)
{
    struct rewrite_result *result = &rewriting->result;
    struct error error;

    rewrite_result_free(result);
    if (!rewrite_class(bytes.bytes, bytes.size, &rewriting->options, result, &error))
        fail_msg("%s", error.message);
    rewriting->bytes = result->bytes ? (struct span){result->bytes, result->size} : bytes;
    if (!class_file_read(&rewriting->file, rewriting->bytes, &rewriting->arena, &rewriting->damage))
        fail_msg("the result is malformed: %s", rewriting->damage.cause.message);
}

void rewriting_run(struct rewriting *rewriting, struct class_builder *builder)
{
    rewriting_run_bytes(rewriting, class_builder_finish(builder, &rewriting->arena));
}

const struct class_member *rewriting_method(struct rewriting *rewriting, const char *name)
{
    const struct member_list *methods = &rewriting->file.methods;
    size_t i = 0;

    while (i < methods->count && !name_equals(methods->items[i].name, name))
        i++;
    if (i == methods->count)
        fail_msg("there is no method %s", name);
    return &methods->items[i];
}

struct code rewriting_code(struct rewriting *rewriting, const char *name)
{
    struct constant_pool *pool = &rewriting->file.pool;
    struct span body = {0};
    struct code code;

    assert_true(attribute_find(rewriting_method(rewriting, name)->attributes, pool, "Code", &body));
    if (!code_read(&code, body, pool, &rewriting->arena) || !code_analyse(&code))
        fail_msg("the result is malformed: %s", rewriting->damage.cause.message);
    return code;
}

/* Turns aload_1 and the like into their general forms. */
static struct instruction generalised(struct instruction instruction)
{
    bool is_load = instruction.opcode >= OP_ILOAD_0 && instruction.opcode <= OP_ALOAD_3;
    bool is_store = instruction.opcode >= OP_ISTORE_0 && instruction.opcode <= OP_ASTORE_3;
    unsigned rank = instruction.opcode - (is_load ? OP_ILOAD_0 : OP_ISTORE_0);

    if (is_load || is_store) {
        instruction.opcode = (is_load ? OP_ILOAD : OP_ISTORE) + rank / SHORT_FORM_LOCALS;
        instruction.operand = rank % SHORT_FORM_LOCALS;
    }
    return instruction;
}

static const char *word_for(struct rewriting *rewriting, const struct code *code, uint32_t index)
{
    struct instruction instruction = generalised(code->instructions[index]);
    struct arena *arena = &rewriting->arena;
    const char *name = mnemonic_of(instruction.opcode);

    switch (instruction.opcode) {
    case OP_SIPUSH:
        return arena_format(
            arena, "<%s>",
            site_kind_name(site_table_get(rewriting->options.sites, instruction.operand)->kind));
    case OP_ILOAD ... OP_ALOAD:
    case OP_ISTORE ... OP_ASTORE:
        return arena_format(arena, "%s:%u", name, instruction.operand);
    case OP_GETSTATIC ... OP_PUTFIELD:
        return arena_format(arena, "%s:%s", name, pool_field(code->pool, instruction.operand).name);
    case OP_INVOKEVIRTUAL ... OP_INVOKESTATIC: {
        struct member_ref callee = pool_method(code->pool, instruction.operand);
        return name_equals(callee.owner, REWRITER_BRIDGE) ? callee.name
                                                          : arena_format(arena, "%s:%s", name, callee.name);
    }
    case OP_NEW:
    case OP_CHECKCAST:
        return arena_format(arena, "%s:%s", name, pool_class_name(code->pool, instruction.operand));
    default:
        if (opcode_is_branch(instruction.opcode))
            return arena_format(arena, "%s:%u", name, code_branch_target(code, index));
        return name;
    }
}

static void append_word(struct writer *out, const char *word)
{
    if (out->size)
        writer_u1(out, ' ');
    writer_span(out, (struct span){(const uint8_t *)word, strlen(word)});
}

static const char *finish_words(struct writer *out)
{
    writer_u1(out, 0);
    return (const char *)out->bytes;
}

const char *rewriting_listing(struct rewriting *rewriting, const char *name)
{
    struct code code = rewriting_code(rewriting, name);
    struct writer out = {.arena = &rewriting->arena};

    for (uint32_t i = 0; i < code.count; i++)
        append_word(&out, word_for(rewriting, &code, i));
    return finish_words(&out);
}

const char *rewriting_ranges(struct rewriting *rewriting, const char *name)
{
    struct code code = rewriting_code(rewriting, name);
    struct writer out = {.arena = &rewriting->arena};

    for (const struct exception_range *range = code.ranges; range < code.ranges + code.range_count; range++)
        append_word(&out, arena_format(out.arena, "%u-%u>%u", range->start, range->end, range->handler));
    return finish_words(&out);
}

const struct site *rewriting_site(struct rewriting *rewriting, enum site_kind kind)
{
    const struct site_table *table = rewriting->options.sites;
    site_id id = SITE_FIRST_REWRITTEN;

    while (id < site_table_size(table) && site_table_get(table, id)->kind != kind)
        id++;
    if (id == site_table_size(table))
        fail_msg("there is no site of kind %s", site_kind_name(kind));
    return site_table_get(table, id);
}
