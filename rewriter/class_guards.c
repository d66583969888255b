#include "rewriter/class_guards.h"

#include "common/names.h"
#include "rewriter/class_shapes.h"

struct class_use {
    bool needs_guard;
    bool is_own;
    struct site_subject subject;
};

static struct member_ref named_by(struct constant_pool *pool, const struct instruction *instruction)
{
    if (instruction->opcode == OP_NEW)
        return (struct member_ref){pool_class_name(pool, instruction->operand), "", ""};
    if (instruction->opcode == OP_INVOKESTATIC)
        return pool_method(pool, instruction->operand);
    return pool_field(pool, instruction->operand);
}

static bool needs_guard(const struct hooked_class *class, uint8_t opcode, const struct member_ref *ref)
{
    const struct rewrite_options *options = class->options;
    const struct class_file *file = &class->file;

    if (!name_equals(ref->owner, file->name))
        return !class_shapes_is_jdk(options->shapes, options->loader, ref->owner);
    if (options->resettable)
        return true;
    /* A class whose static code is running needs no initialising, but the one that it inherits from may. */
    return opcode != OP_NEW && !member_list_find(opcode == OP_INVOKESTATIC ? &file->methods : &file->fields,
                                                 ref->name, ref->descriptor);
}

void hook_class_use(struct hooked_method *method, uint32_t index)
{
    struct hooked_class *class = method->class;
    const struct instruction *instruction = &method->code.instructions[index];
    struct constant_use *known = hook_constant_use(class, instruction->operand);

    if (!known || !method->policy.guards_classes)
        return;
    if (!known->guard) {
        struct class_use *use = known->guard = arena_new(&class->arena, 1, sizeof *use);

        use->subject.ref = named_by(&class->file.pool, instruction);
        use->subject.is_static = instruction->opcode != OP_NEW;
        use->needs_guard = needs_guard(class, instruction->opcode, &use->subject.ref);
        use->is_own = name_equals(use->subject.ref.owner, class->file.name);
    }

    /* An initialiser can hand an instance to another thread, which then has to wait for it. */
    bool may_be_early = known->guard->is_own && !(method->member->flags & ACC_STATIC);
    if ((known->guard->needs_guard || may_be_early) && hook_prepare_extra(method)) {
        hook_call_at(method, &method->before, BRIDGE_USE_CLASS,
                     hook_site(method, index, SITE_CLASS_USE, &known->guard->subject));
        hook_commit(method, index);
    }
}
