#include "rewriter/steps.h"

#include "common/memory.h"
#include "common/names.h"

/* Hooks can make an instruction ten times as long, and a method must stay within 64 KB. */
enum {
    MOST_INSTRUCTIONS = 2000
};

/* Their methods lock, wait, signal or use a collection. */
static const char *const SHARED_CLASSES[] = {"java/util/", "java/lang/Thread", "java/lang/StringBuffer"};

static bool has_steps(const struct hooked_method *method)
{
    const struct rewrite_options *options = method->class->options;

    return options->chaos && !options->is_jdk && method->policy.has_points &&
           method->code.count <= MOST_INSTRUCTIONS;
}

/* Using it may begin its initialisation, or wait for that. */
static bool is_other_class(const struct class_file *file, const char *name)
{
    return !name_equals(name, file->name) && !name_starts_with(name, "java/");
}

static bool can_change(const struct class_file *file, struct member_ref field)
{
    const struct class_member *own = name_equals(field.owner, file->name)
                                         ? member_list_find(&file->fields, field.name, field.descriptor)
                                         : NULL;

    return own ? !(own->flags & ACC_FINAL) : !name_starts_with(field.owner, "java/");
}

static bool is_shared(struct member_ref callee)
{
    if (name_equals(callee.owner, "java/util/Arrays") || name_equals(callee.owner, "java/util/Objects"))
        return false;
    if (name_equals(callee.name, "wait") || name_starts_with(callee.name, "notify"))
        return true;
    for (size_t i = 0; i < COUNT_OF(SHARED_CLASSES); i++)
        if (name_starts_with(callee.owner, SHARED_CLASSES[i]))
            return true;
    return false;
}

bool instruction_has_step(struct hooked_method *method, uint32_t index)
{
    const struct instruction *instruction = &method->code.instructions[index];
    const struct class_file *file = &method->class->file;
    struct constant_pool *pool = method->code.pool;

    if (!has_steps(method))
        return false;
    switch (instruction->opcode) {
    case OP_GETSTATIC ... OP_PUTFIELD:
        return can_change(file, pool_field(pool, instruction->operand));
    case OP_INVOKEVIRTUAL:
    case OP_INVOKEINTERFACE:
        return is_shared(pool_method(pool, instruction->operand));
    case OP_INVOKESTATIC: {
        struct member_ref callee = pool_method(pool, instruction->operand);
        return is_shared(callee) || is_other_class(file, callee.owner);
    }
    case OP_NEW:
        return is_other_class(file, pool_class_name(pool, instruction->operand));
    default:
        return false;
    }
}

void hook_step_at(struct hooked_method *method, struct writer *out, uint32_t index)
{
    if (!has_steps(method))
        return;
    emit(out, OP_ACONST_NULL);
    emit(out, OP_ACONST_NULL);
    hook_call_at(method, out, BRIDGE_ENTERED, hook_site(method, index, SITE_STEP, NULL));
}

void hook_step(struct hooked_method *method, uint32_t index)
{
    if (instruction_has_step(method, index) && hook_prepare(method)) {
        hook_step_at(method, &method->before, index);
        hook_commit(method, index);
    }
}
