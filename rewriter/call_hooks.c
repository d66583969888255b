#include "rewriter/call_hooks.h"

#include "rewriter/unsafe_access.h"

/* Every access through Unsafe starts with an object and an offset. */
enum {
    OFFSET_ARGUMENT = 1,
    ADDRESS_ARGUMENTS = 2
};

struct call_use {
    struct member_ref ref;
    struct method_type type;
    struct unsafe_access access;
    const struct rule *result_rule;
    const struct rule *filter_rule;
    const struct rule *replace_rule;
    const struct rule *new_rule;
};

/* Stands for the great majority of callees, which are of no interest. It is never written. */
static struct call_use ordinary_call;

static const struct rule *find_rule(struct hooked_class *class, enum rule_action action,
                                    const struct member_ref *callee)
{
    return rule_set_find(&class->rules.calls, action, callee->owner, callee->name, callee->descriptor);
}

static struct call_use *classify_call(struct hooked_class *class, uint16_t constant)
{
    struct call_use use = {.ref = pool_method(&class->file.pool, constant)};

    use.access = unsafe_access_of(&use.ref);
    use.result_rule = find_rule(class, RULE_CALL_RESULT, &use.ref);
    use.filter_rule = find_rule(class, RULE_CALL_FILTER, &use.ref);
    use.replace_rule = find_rule(class, RULE_CALL_REPLACE, &use.ref);
    use.new_rule = find_rule(class, RULE_CALL_NEW, &use.ref);
    if (use.access.kind == SITE_NONE && !use.result_rule && !use.filter_rule && !use.replace_rule &&
        !use.new_rule)
        return &ordinary_call;

    use.type = descriptor_of_method(use.ref.descriptor, &class->arena, &class->damage);
    return memcpy(arena_take(&class->arena, sizeof use), &use, sizeof use);
}

/* Moves the operands above the object into spare locals, and returns how many there were. */
static size_t spill_operands(struct hooked_method *method, const struct method_type *type)
{
    uint32_t local = method->first_spare_local;

    for (size_t i = OFFSET_ARGUMENT; i < type->argument_count; i++)
        local += value_kind_slots(type->arguments[i].kind);
    if (local > method->edits.max_locals)
        method->edits.max_locals = local;
    for (size_t i = type->argument_count - 1; i >= OFFSET_ARGUMENT; i--) {
        local -= value_kind_slots(type->arguments[i].kind);
        emit_store(&method->before, type->arguments[i].kind, local);
    }
    return type->argument_count - OFFSET_ARGUMENT;
}

static void bracket_unsafe(struct hooked_method *method, uint32_t index, const struct call_use *use)
{
    struct hooked_class *class = method->class;
    size_t spilled = spill_operands(method, &use->type);

    emit(&method->before, OP_DUP);
    emit_load(&method->before, VALUE_LONG, method->first_spare_local);
    hook_call_at(method, &method->before, BRIDGE_BEFORE_UNSAFE,
                 hook_site(method, index, use->access.kind, NULL));
    emit_load_arguments(&method->before, use->type.arguments + OFFSET_ARGUMENT, spilled,
                        method->first_spare_local);

    /* A spurious failure would not happen again in a replay. */
    if (use->access.weak_type) {
        const char *name = arena_format(method->arena, "compareAndSet%s", use->access.weak_type);
        struct member_ref strong = {UNSAFE_CLASS, name, use->ref.descriptor};
        emit_indexed(&method->after, OP_INVOKEVIRTUAL, pool_add_method(&class->file.pool, strong));
    }
    hook_end_access(method);
    hook_commit(method, index)->is_removed = use->access.weak_type != NULL;
}

static void hook_unsafe(struct hooked_method *method, uint32_t index, const struct call_use *use)
{
    const struct method_policy *policy = &method->policy;
    enum value_kind result = use->type.result.kind;

    if (method->code.instructions[index].opcode != OP_INVOKEVIRTUAL ||
        !(use->access.is_plain ? policy->orders_plain_unsafe : policy->has_points) || !hook_prepare(method))
        return;

    if (use->access.kind == SITE_READ && !method->class->options->serial && result != VALUE_VOID &&
        use->type.argument_count == ADDRESS_ARGUMENTS) {
        hook_call_at(method, &method->after, (enum bridge_method)(BRIDGE_GET + result),
                     hook_site(method, index, SITE_READ, NULL));
        hook_commit(method, index)->is_removed = true;
    } else {
        bracket_unsafe(method, index, use);
    }
}

static void replace_call(struct hooked_method *method, uint32_t index, const struct call_use *use)
{
    bool is_static = method->code.instructions[index].opcode == OP_INVOKESTATIC;
    struct member_ref stand_in = {REWRITER_BRIDGE, use->replace_rule->hook,
                                  bridge_stand_in_descriptor(use->ref.descriptor, is_static, method->arena)};

    if (use->replace_rule->site_kind != SITE_NONE) {
        const char *end = strchrnul(stand_in.descriptor, ')');
        stand_in.descriptor = arena_format(method->arena, "%.*sI%s", (int)(end - stand_in.descriptor),
                                           stand_in.descriptor, end);
        hook_push_site(method, &method->after, hook_site(method, index, use->replace_rule->site_kind, NULL));
    }
    emit_indexed(&method->after, OP_INVOKESTATIC, pool_add_method(&method->class->file.pool, stand_in));
    hook_commit(method, index)->is_removed = true;
}

static void filter_call(struct hooked_method *method, uint32_t index, const struct call_use *use)
{
    emit_indexed(&method->after, OP_INVOKESTATIC,
                 hook_add_filter(method->class, use->filter_rule, use->type.result.kind, ""));
    hook_cast(method, &method->after, use->type.result);
    hook_commit(method, index);
}

static void filter_result(struct hooked_method *method, uint32_t index, const struct call_use *use)
{
    bool passes_caller = use->result_rule->passes_caller;

    if (passes_caller)
        emit_load(&method->after, VALUE_REFERENCE, 0);
    hook_push_site(method, &method->after, hook_site(method, index, use->result_rule->site_kind, NULL));
    emit_indexed(&method->after, OP_INVOKESTATIC,
                 hook_add_filter(method->class, use->result_rule, use->type.result.kind,
                                 passes_caller ? OBJECT_DESCRIPTOR "I" : "I"));
    hook_cast(method, &method->after, use->type.result);
    hook_commit(method, index);
}

/* The verifier takes every copy of an object as initialised once its constructor has been called. */
static void note_new(struct hooked_method *method, uint32_t index, const struct call_use *use)
{
    if (!use->type.argument_count) {
        emit(&method->before, OP_DUP);
        emit(&method->after, OP_ACONST_NULL);
    } else if (use->type.arguments[0].kind == VALUE_REFERENCE) {
        size_t spilled = spill_operands(method, &use->type);

        emit(&method->before, OP_DUP2);
        emit_load_arguments(&method->before, use->type.arguments + 1, spilled, method->first_spare_local);
    } else {
        return;
    }
    hook_push_site(method, &method->after, hook_site(method, index, use->new_rule->site_kind, NULL));
    emit_indexed(
        &method->after, OP_INVOKESTATIC,
        hook_add_filter(method->class, use->new_rule, VALUE_VOID, OBJECT_DESCRIPTOR OBJECT_DESCRIPTOR "I"));
    hook_commit(method, index);
}

void hook_invocation(struct hooked_method *method, uint32_t index)
{
    uint16_t constant = method->code.instructions[index].operand;
    struct constant_use *known = hook_constant_use(method->class, constant);

    if (!known)
        return;
    if (!known->call)
        known->call = classify_call(method->class, constant);

    const struct call_use *use = known->call;
    if (use == &ordinary_call)
        return;
    if (use->filter_rule && method->policy.filters_calls && hook_prepare(method))
        filter_call(method, index, use);
    else if (use->replace_rule && hook_prepare(method))
        replace_call(method, index, use);
    else if (use->result_rule && !method->policy.is_muted && hook_prepare(method))
        filter_result(method, index, use);
    else if (use->new_rule && method->policy.notes_new && hook_prepare(method))
        note_new(method, index, use);
    else if (use->access.kind != SITE_NONE)
        hook_unsafe(method, index, use);
}
