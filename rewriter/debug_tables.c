#include "rewriter/debug_tables.h"

#include "common/names.h"
#include "rewriter/annotations.h"

/* The targets of type annotations that may stand in code (JVMS 4.7.20). */
enum annotation_target {
    TARGET_LOCAL_VARIABLE = 0x40,
    TARGET_RESOURCE_VARIABLE = 0x41,
    TARGET_EXCEPTION_PARAMETER = 0x42,
    TARGET_FIRST_EXPRESSION = 0x43,
    TARGET_FIRST_TYPE_ARGUMENT = 0x47,
    TARGET_LAST_TYPE_ARGUMENT = 0x4B,
};

enum {
    TYPE_PATH_STEP_SIZE = 2
};

struct relocation {
    const struct layout *layout;
    struct reader in;
    struct writer *out;
};

static void copy(struct relocation *relocation, size_t size)
{
    writer_span(relocation->out, reader_take(&relocation->in, size));
}

static uint16_t copy_count(struct relocation *relocation)
{
    uint16_t count = reader_u2(&relocation->in);

    writer_u2(relocation->out, count);
    return count;
}

/* The JVM lets these tables point into the middle of an instruction, so that is no damage. */
static uint32_t new_pc(struct relocation *relocation, uint32_t pc)
{
    const struct layout *layout = relocation->layout;

    if (pc > layout->code->bytes.size)
        relocation->in.failed = true;
    return pc && !relocation->in.failed ? layout->starts[layout->code->index_at[pc]] : 0;
}

static void relocate_scope(struct relocation *relocation)
{
    uint32_t start = reader_u2(&relocation->in);
    uint32_t end = start + reader_u2(&relocation->in);

    writer_u2(relocation->out, new_pc(relocation, start));
    writer_u2(relocation->out, new_pc(relocation, end) - new_pc(relocation, start));
}

static void relocate_lines(struct relocation *relocation)
{
    const struct layout *layout = relocation->layout;

    for (unsigned count = copy_count(relocation); count && !relocation->in.failed; count--) {
        uint32_t pc = new_pc(relocation, reader_u2(&relocation->in));

        writer_u2(relocation->out, !pc && layout->edits->lines_skip_prologue ? layout->starts[0] : pc);
        copy(relocation, sizeof(uint16_t));
    }
}

/* Each scope is followed by `words` indexes that stay as they are. */
static void relocate_scopes(struct relocation *relocation, size_t words)
{
    for (unsigned count = copy_count(relocation); count && !relocation->in.failed; count--) {
        relocate_scope(relocation);
        copy(relocation, words * sizeof(uint16_t));
    }
}

static void relocate_expression(struct relocation *relocation)
{
    const struct layout *layout = relocation->layout;
    uint32_t pc = reader_u2(&relocation->in);

    /* javac gives a cast that needs no code the offset of what follows, which may be the end. */
    if (pc < layout->code->bytes.size)
        writer_u2(relocation->out, layout->positions[layout->code->index_at[pc]]);
    else
        writer_u2(relocation->out, new_pc(relocation, pc));
}

static void relocate_catch(struct relocation *relocation)
{
    const struct layout *layout = relocation->layout;
    uint16_t range = reader_u2(&relocation->in);

    writer_u2(relocation->out, range < layout->code->range_count ? layout->range_entries[range] : range);
}

static void relocate_target(struct relocation *relocation)
{
    uint8_t target = reader_u1(&relocation->in);

    writer_u1(relocation->out, target);
    if (target == TARGET_LOCAL_VARIABLE || target == TARGET_RESOURCE_VARIABLE) {
        relocate_scopes(relocation, 1);
    } else if (target == TARGET_EXCEPTION_PARAMETER) {
        relocate_catch(relocation);
    } else if (target >= TARGET_FIRST_EXPRESSION && target <= TARGET_LAST_TYPE_ARGUMENT) {
        relocate_expression(relocation);
        copy(relocation, target >= TARGET_FIRST_TYPE_ARGUMENT ? 1 : 0);
    } else {
        relocation->in.failed = true;
    }
}

static void relocate_type_annotations(struct relocation *relocation)
{
    struct reader *in = &relocation->in;

    for (unsigned count = copy_count(relocation); count && !in->failed; count--) {
        relocate_target(relocation);

        const uint8_t *start = in->next;
        reader_take(in, (size_t)reader_u1(in) * TYPE_PATH_STEP_SIZE);
        annotation_skip(in);
        writer_span(relocation->out, reader_since(in, start));
    }
}

bool debug_table_relocate(const struct layout *layout, const struct attribute *attribute, struct writer *out)
{
    struct relocation relocation = {layout, reader_of(attribute->body), out};
    const char *name = attribute->name;

    /* The JVM never reads these, and compilers have got them wrong, so a bad one is only dropped. */
    if (name_equals(name, "RuntimeVisibleTypeAnnotations") ||
        name_equals(name, "RuntimeInvisibleTypeAnnotations")) {
        relocate_type_annotations(&relocation);
        return reader_finished(&relocation.in);
    }

    if (name_equals(name, "LineNumberTable"))
        relocate_lines(&relocation);
    else if (name_equals(name, "LocalVariableTable") || name_equals(name, "LocalVariableTypeTable"))
        relocate_scopes(&relocation, 3);
    else
        return false;
    return reader_finished(&relocation.in) ||
           damage_note(layout->code->pool->damage, "the %s is malformed", name);
}
