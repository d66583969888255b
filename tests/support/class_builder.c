#include "tests/support/class_builder.h"

#include "common/memory.h"
#include "common/names.h"
#include "rewriter/stack_map.h"
#include "tests/support/test.h"

enum {
    DEFAULT_SLOTS = 8,
    MAX_LABELS = 32,
    MAX_ITEMS = 16,
    TARGET_NEW = 0x44
};

static const char *const mnemonics[UINT8_MAX + 1] = {
    [OP_NOP] = "nop",
    [OP_ACONST_NULL] = "aconst_null",
    [OP_ICONST_0] = "iconst_0",
    [OP_ICONST_1] = "iconst_1",
    [OP_SIPUSH] = "sipush",
    [OP_LDC_W] = "ldc_w",
    [OP_ILOAD] = "iload",
    [OP_LLOAD] = "lload",
    [OP_ALOAD] = "aload",
    [OP_IALOAD] = "iaload",
    [OP_AALOAD] = "aaload",
    [OP_ISTORE] = "istore",
    [OP_LSTORE] = "lstore",
    [OP_ASTORE] = "astore",
    [OP_LASTORE] = "lastore",
    [OP_AASTORE] = "aastore",
    [OP_POP] = "pop",
    [OP_POP2] = "pop2",
    [OP_DUP] = "dup",
    [OP_DUP_X2] = "dup_x2",
    [OP_DUP2] = "dup2",
    [OP_DUP2_X1] = "dup2_x1",
    [OP_DUP2_X2] = "dup2_x2",
    [OP_IADD] = "iadd",
    [OP_IDIV] = "idiv",
    [OP_IINC] = "iinc",
    [OP_IFEQ] = "ifeq",
    [OP_IFNE] = "ifne",
    [OP_GOTO] = "goto",
    [OP_JSR] = "jsr",
    [OP_RET] = "ret",
    [OP_TABLESWITCH] = "tableswitch",
    [OP_LOOKUPSWITCH] = "lookupswitch",
    [OP_IRETURN] = "ireturn",
    [OP_LRETURN] = "lreturn",
    [OP_ARETURN] = "areturn",
    [OP_RETURN] = "return",
    [OP_GETSTATIC] = "getstatic",
    [OP_PUTSTATIC] = "putstatic",
    [OP_GETFIELD] = "getfield",
    [OP_PUTFIELD] = "putfield",
    [OP_INVOKEVIRTUAL] = "invokevirtual",
    [OP_INVOKESPECIAL] = "invokespecial",
    [OP_INVOKESTATIC] = "invokestatic",
    [OP_NEW] = "new",
    [OP_ANEWARRAY] = "anewarray",
    [OP_ATHROW] = "athrow",
    [OP_CHECKCAST] = "checkcast",
    [OP_MONITORENTER] = "monitorenter",
    [OP_MONITOREXIT] = "monitorexit",
    [OP_IFNULL] = "ifnull",
    [OP_IFNONNULL] = "ifnonnull",
    [OP_GOTO_W] = "goto_w",
    [OP_JSR_W] = "jsr_w",
};

/* Items and their count, as most lists in a class file are. */
struct counted {
    struct writer items;
    unsigned count;
};

struct known_constant {
    struct known_constant *next;
    struct span bytes;
    unsigned index;
};

struct class_builder {
    struct arena arena;
    unsigned version;
    unsigned flags;
    unsigned this_class;
    unsigned super_class;
    struct known_constant *constants;
    struct counted pool;
    struct counted interfaces;
    struct counted fields;
    struct counted methods;
    struct counted next_attributes;
};

struct label {
    const char *name;
    uint32_t pc;
};

/* Code is assembled twice, because the first pass finds out where the labels are. */
struct assembly {
    struct class_builder *builder;
    struct label *labels;
    unsigned max_locals;
    int32_t frame_pc;
    struct writer code;
    struct counted ranges;
    struct counted frames;
    struct counted lines;
    struct counted annotations;
};

const char *mnemonic_of(unsigned opcode)
{
    return mnemonics[opcode] ? mnemonics[opcode] : "?";
}

const char *repeated(struct arena *arena, const char *words, size_t count)
{
    struct writer out = {.arena = arena};

    while (count--) {
        writer_span(&out, (struct span){(const uint8_t *)words, strlen(words)});
        writer_u1(&out, ' ');
    }
    writer_u1(&out, 0);
    return (const char *)out.bytes;
}

static struct counted empty_list(struct class_builder *builder)
{
    return (struct counted){.items.arena = &builder->arena};
}

static struct writer *next_item(struct counted *list)
{
    list->count++;
    return &list->items;
}

static void write_list(struct writer *out, const struct counted *list)
{
    writer_u2(out, list->count);
    writer_span(out, writer_since(&list->items, 0));
}

static unsigned add_constant(struct class_builder *builder, const struct writer *entry)
{
    struct span bytes = writer_since(entry, 0);
    struct known_constant *known = builder->constants;

    for (; known; known = known->next)
        if (known->bytes.size == bytes.size && memcmp(known->bytes.bytes, entry->bytes, bytes.size) == 0)
            return known->index;
    known = arena_take(&builder->arena, sizeof *known);
    *known = (struct known_constant){builder->constants, bytes, builder->pool.count};
    builder->constants = known;
    writer_span(next_item(&builder->pool), bytes);
    return known->index;
}

static unsigned add_text(struct class_builder *builder, const char *text)
{
    struct writer entry = {.arena = &builder->arena};

    writer_u1(&entry, CONSTANT_UTF8);
    writer_u2(&entry, strlen(text));
    writer_span(&entry, (struct span){(const uint8_t *)text, strlen(text)});
    return add_constant(builder, &entry);
}

/* `second` is 0 for the entries that refer to one other. */
static unsigned add_indexes(struct class_builder *builder, enum constant_tag tag, unsigned first,
                            unsigned second)
{
    struct writer entry = {.arena = &builder->arena};

    writer_u1(&entry, tag);
    writer_u2(&entry, first);
    if (second)
        writer_u2(&entry, second);
    return add_constant(builder, &entry);
}

static unsigned add_class(struct class_builder *builder, const char *name)
{
    return add_indexes(builder, CONSTANT_CLASS, add_text(builder, name), 0);
}

/* From "Owner.name:descriptor". */
static unsigned add_member(struct class_builder *builder, enum constant_tag tag, char *text)
{
    unsigned owner = add_class(builder, strsep(&text, "."));
    unsigned name = add_text(builder, strsep(&text, ":"));

    return add_indexes(builder, tag, owner,
                       add_indexes(builder, CONSTANT_NAME_AND_TYPE, name, add_text(builder, text)));
}

static void add_attribute(struct class_builder *builder, struct counted *attributes, const char *name,
                          const struct writer *body)
{
    attribute_write(next_item(attributes), add_text(builder, name), writer_since(body, 0));
}

static void add_table(struct class_builder *builder, struct counted *attributes, const char *name,
                      const struct counted *table)
{
    struct writer body = {.arena = &builder->arena};

    write_list(&body, table);
    if (table->count)
        add_attribute(builder, attributes, name, &body);
}

struct class_builder *class_builder_new(const char *name)
{
    struct class_builder *builder = memory_new(1, sizeof *builder);

    builder->version = BUILT_VERSION;
    builder->flags = ACC_PUBLIC;
    builder->pool = builder->interfaces = builder->fields = builder->methods = builder->next_attributes =
        empty_list(builder);
    builder->pool.count = 1;
    builder->this_class = add_class(builder, name);
    builder->super_class = name_equals(name, "java/lang/Object") ? 0 : add_class(builder, "java/lang/Object");
    return builder;
}

void class_builder_set_version(struct class_builder *builder, unsigned major_version)
{
    builder->version = major_version;
}

void class_builder_set_flags(struct class_builder *builder, unsigned flags)
{
    builder->flags = flags;
}

void class_builder_extend(struct class_builder *builder, const char *super_name)
{
    builder->super_class = add_class(builder, super_name);
}

void class_builder_implement(struct class_builder *builder, const char *interface)
{
    writer_u2(next_item(&builder->interfaces), add_class(builder, interface));
}

void class_builder_mark_constant(struct class_builder *builder)
{
    struct writer body = {.arena = &builder->arena};

    writer_u2(&body, add_indexes(builder, CONSTANT_INTEGER, 0, 1));
    add_attribute(builder, &builder->next_attributes, "ConstantValue", &body);
}

static void write_annotation(struct class_builder *builder, struct writer *out, const char *type)
{
    writer_u2(out, add_text(builder, type));
    writer_u2(out, 0);
}

void class_builder_mark_intrinsic(struct class_builder *builder)
{
    struct counted annotations = empty_list(builder);

    write_annotation(builder, next_item(&annotations), "Ljava/lang/Deprecated;");
    write_annotation(builder, next_item(&annotations), "Ljdk/internal/vm/annotation/IntrinsicCandidate;");
    add_table(builder, &builder->next_attributes, "RuntimeVisibleAnnotations", &annotations);
}

static void write_member(struct class_builder *builder, struct counted *members, unsigned flags,
                         const char *name, const char *descriptor)
{
    struct writer *out = next_item(members);

    writer_u2(out, flags);
    writer_u2(out, add_text(builder, name));
    writer_u2(out, add_text(builder, descriptor));
    write_list(out, &builder->next_attributes);
    builder->next_attributes = empty_list(builder);
}

void class_builder_field(struct class_builder *builder, unsigned flags, const char *name,
                         const char *descriptor)
{
    write_member(builder, &builder->fields, flags, name, descriptor);
}

static uint32_t *label_pc(struct assembly *assembly, const char *name)
{
    struct label *label = assembly->labels;

    while (label->name && !name_equals(label->name, name))
        label++;
    assert_true(label < assembly->labels + MAX_LABELS - 1);
    label->name = name;
    return &label->pc;
}

static size_t split(char *text, const char **items)
{
    size_t count = 0;

    while (text && *text && count < MAX_ITEMS)
        items[count++] = strsep(&text, ",");
    return count;
}

static unsigned number(const char *text)
{
    return (unsigned)strtol(text, NULL, 0);
}

static void write_types(struct assembly *assembly, struct writer *out, char *text)
{
    const char *types[MAX_ITEMS];
    size_t count = split(text, types);

    writer_u2(out, count);
    for (const char **type = types; type < types + count; type++) {
        if (name_equals(*type, "I") || name_equals(*type, "J")) {
            writer_u1(out, **type == 'I' ? FRAME_INTEGER : FRAME_LONG);
        } else if (name_equals(*type, "top") || name_equals(*type, "this")) {
            writer_u1(out, name_equals(*type, "top") ? FRAME_TOP : FRAME_UNINITIALIZED_THIS);
        } else if (**type == '@') {
            writer_u1(out, FRAME_UNINITIALIZED);
            writer_u2(out, *label_pc(assembly, *type + 1));
        } else {
            writer_u1(out, FRAME_OBJECT);
            writer_u2(out, add_class(assembly->builder, *type));
        }
    }
}

static void assemble_frame(struct assembly *assembly, char *operand)
{
    enum {
        FULL_FRAME = 255
    };
    struct writer *out = next_item(&assembly->frames);

    writer_u1(out, FULL_FRAME);
    writer_u2(out, assembly->code.size - assembly->frame_pc - 1);
    assembly->frame_pc = (int32_t)assembly->code.size;
    write_types(assembly, out, strsep(&operand, "|"));
    write_types(assembly, out, operand);
}

static void assemble_range(struct assembly *assembly, char *operand)
{
    enum {
        LABELS = 3
    };
    const char *items[MAX_ITEMS];
    size_t count = split(operand, items);
    struct writer *out = next_item(&assembly->ranges);

    for (size_t i = 0; i < count && i < LABELS; i++)
        writer_u2(out, *label_pc(assembly, items[i]));
    writer_u2(out, count > LABELS ? add_class(assembly->builder, items[LABELS]) : CATCH_ANY);
}

static void assemble_directive(struct assembly *assembly, const char *name, char *operand)
{
    if (name_equals(name, ".frame")) {
        assemble_frame(assembly, operand);
    } else if (name_equals(name, ".catch")) {
        assemble_range(assembly, operand);
    } else if (name_equals(name, ".locals")) {
        assembly->max_locals = number(operand);
    } else if (name_equals(name, ".line")) {
        writer_u2(next_item(&assembly->lines), assembly->code.size);
        writer_u2(&assembly->lines.items, number(operand));
    } else {
        struct writer *out = next_item(&assembly->annotations);

        assert_string_equal(name, ".annotate");
        writer_u1(out, TARGET_NEW);
        writer_u2(out, assembly->code.size);
        writer_u1(out, 0);
        write_annotation(assembly->builder, out, "LMark;");
    }
}

/* The cases are 0, 1 and so on, and the last label is the default. */
static void assemble_switch(struct assembly *assembly, unsigned opcode, uint32_t pc, char *operand)
{
    struct writer *out = &assembly->code;
    const char *labels[MAX_ITEMS] = {""};
    size_t count = split(operand, labels);
    size_t cases = count ? count - 1 : 0;

    while (out->size % sizeof(int32_t))
        writer_u1(out, 0);
    writer_u4(out, *label_pc(assembly, labels[cases]) - pc);
    if (opcode == OP_TABLESWITCH)
        writer_u4(out, 0);
    writer_u4(out, opcode == OP_TABLESWITCH ? cases - 1 : cases);
    for (size_t i = 0; i < cases; i++) {
        if (opcode == OP_LOOKUPSWITCH)
            writer_u4(out, i);
        writer_u4(out, *label_pc(assembly, labels[i]) - pc);
    }
}

static void assemble_operand(struct assembly *assembly, unsigned opcode, uint32_t pc, char *operand)
{
    struct writer *out = &assembly->code;

    if (opcode_is_switch(opcode)) {
        assemble_switch(assembly, opcode, pc, operand);
    } else if (opcode_is_wide_branch(opcode)) {
        writer_u4(out, *label_pc(assembly, operand) - pc);
    } else if (opcode_is_branch(opcode)) {
        writer_u2(out, *label_pc(assembly, operand) - pc);
    } else if (opcode >= OP_GETSTATIC && opcode <= OP_INVOKESTATIC) {
        writer_u2(out, add_member(assembly->builder, opcode <= OP_PUTFIELD ? CONSTANT_FIELD : CONSTANT_METHOD,
                                  operand));
    } else if (opcode == OP_NEW || opcode == OP_ANEWARRAY || opcode == OP_CHECKCAST) {
        writer_u2(out, add_class(assembly->builder, operand));
    } else if (opcode == OP_SIPUSH) {
        writer_u2(out, number(operand));
    } else {
        while (operand)
            writer_u1(out, number(strsep(&operand, ",")));
    }
}

static void assemble_word(struct assembly *assembly, char *operand)
{
    const char *name = strsep(&operand, ":");
    uint32_t pc = assembly->code.size;
    unsigned opcode = 0;

    if (*name == '.') {
        assemble_directive(assembly, name, operand);
    } else if (operand && !*operand) {
        *label_pc(assembly, name) = pc;
    } else {
        while (opcode < UINT8_MAX && !name_equals(mnemonic_of(opcode), name))
            opcode++;
        assert_string_equal(mnemonic_of(opcode), name);
        writer_u1(&assembly->code, opcode);
        if (operand)
            assemble_operand(assembly, opcode, pc, operand);
    }
}

static struct assembly assemble(struct class_builder *builder, const char *code, struct label *labels)
{
    struct counted empty = empty_list(builder);
    struct assembly assembly = {builder, labels, DEFAULT_SLOTS, -1, empty.items, empty, empty, empty, empty};
    char *rest = arena_text(&builder->arena, code, strlen(code));

    while (rest) {
        char *word = strsep(&rest, " ");
        if (*word)
            assemble_word(&assembly, word);
    }
    return assembly;
}

static void add_code(struct class_builder *builder, const char *code)
{
    struct label labels[MAX_LABELS] = {0};
    struct counted attributes = empty_list(builder);
    struct writer body = {.arena = &builder->arena};

    assemble(builder, code, labels);
    struct assembly assembly = assemble(builder, code, labels);
    writer_u2(&body, DEFAULT_SLOTS);
    writer_u2(&body, assembly.max_locals);
    writer_u4(&body, assembly.code.size);
    writer_span(&body, writer_since(&assembly.code, 0));
    write_list(&body, &assembly.ranges);
    if (builder->version >= CLASS_VERSION_STACK_MAPS)
        add_table(builder, &attributes, STACK_MAP_ATTRIBUTE, &assembly.frames);
    add_table(builder, &attributes, "LineNumberTable", &assembly.lines);
    add_table(builder, &attributes, "RuntimeVisibleTypeAnnotations", &assembly.annotations);
    write_list(&body, &attributes);
    add_attribute(builder, &builder->next_attributes, "Code", &body);
}

void class_builder_method(struct class_builder *builder, unsigned flags, const char *name,
                          const char *descriptor, const char *code)
{
    if (code)
        add_code(builder, code);
    write_member(builder, &builder->methods, flags, name, descriptor);
}

void class_builder_fill_pool(struct class_builder *builder, unsigned room)
{
    while (builder->pool.count + room < UINT16_MAX) {
        writer_u1(next_item(&builder->pool), CONSTANT_INTEGER);
        writer_u4(&builder->pool.items, 0);
    }
}

struct span class_builder_finish(struct class_builder *builder, struct arena *arena)
{
    struct writer out = {.arena = arena};

    writer_u4(&out, CLASS_FILE_MAGIC);
    writer_u2(&out, builder->version == CLASS_VERSION_OLDEST ? 3 : 0);
    writer_u2(&out, builder->version);
    write_list(&out, &builder->pool);
    writer_u2(&out, builder->flags);
    writer_u2(&out, builder->this_class);
    writer_u2(&out, builder->super_class);
    write_list(&out, &builder->interfaces);
    write_list(&out, &builder->fields);
    write_list(&out, &builder->methods);
    writer_u2(&out, 0);
    arena_free(&builder->arena);
    free(builder);
    return writer_since(&out, 0);
}
