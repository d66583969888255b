#include "rewriter/access_hooks.h"

#include "common/memory.h"
#include "common/names.h"
#include "rewriter/class_shapes.h"
#include "rewriter/patterns.h"
#include "rewriter/steps.h"

enum field_treatment {
    FIELD_IGNORED,
    /* Watched in the methods that watch everything. */
    FIELD_PLAIN,
    /* Watched in every method that may watch. */
    FIELD_WATCHED,
    FIELD_ORDERED,
};

struct field_use {
    enum field_treatment treatment;
    struct site_subject subject;
    struct value_type type;
    /* The instruction names this class, so in a constructor its receiver may be uninitialised. */
    bool names_this_class;
    /* The bridge may do the read, since this class can cast the value back. */
    bool can_validate;
};

/* Exported to every module, so a class outside the JDK that names one of their types names a public one. */
static const char *const open_packages[] = {
    "java/io/",
    "java/lang/",
    "java/lang/ref/",
    "java/util/",
    "java/util/concurrent/",
    "java/util/concurrent/atomic/",
    "java/util/concurrent/locks/",
    "java/util/function/",
};

static size_t package_length(const char *class_name)
{
    const char *slash = strrchr(class_name, '/');

    return slash ? (size_t)(slash + 1 - class_name) : 0;
}

static bool in_same_package(const char *a, const char *b)
{
    return package_length(a) == package_length(b) && strncmp(a, b, package_length(a)) == 0;
}

/* getfield needs no access to the field's type, but checkcast does. */
static bool can_cast_to(struct hooked_class *class, const struct member_ref *field)
{
    const char *element = field->descriptor + strspn(field->descriptor, "[");

    if (*element != 'L' || name_equals(element, OBJECT_DESCRIPTOR) ||
        name_equals(element, "Ljava/lang/String;") || in_same_package(field->owner, class->file.name))
        return true;
    for (size_t i = 0; i < COUNT_OF(open_packages); i++)
        if (in_same_package(element + 1, open_packages[i]))
            return !class_shapes_is_jdk(class->options->shapes, class->options->loader, field->owner);
    return false;
}

static bool has_rule(struct hooked_class *class, enum rule_action action, const struct member_ref *field)
{
    return rule_set_find(&class->rules.fields, action, field->owner, field->name, field->descriptor);
}

/* The field's owner is the class that declares it. */
static enum field_treatment choose_treatment(struct hooked_class *class, const struct member_ref *field,
                                             uint16_t flags)
{
    if (flags & ACC_FINAL)
        return FIELD_IGNORED;
    if (patterns_match(&class->options->fields, field->owner, field->name, &class->arena))
        return FIELD_ORDERED;
    if (flags & ACC_VOLATILE)
        return has_rule(class, RULE_SKIP_FIELD, field) ? FIELD_IGNORED : FIELD_ORDERED;
    if (has_rule(class, RULE_ORDER_FIELD, field) && !has_rule(class, RULE_SKIP_PLAIN, field))
        return FIELD_ORDERED;
    if (!class->options->serial || !class->options->watch)
        return FIELD_IGNORED;
    return has_rule(class, RULE_WATCH_FIELD, field) ? FIELD_WATCHED : FIELD_PLAIN;
}

static struct field_use *classify_field(struct hooked_class *class, uint16_t constant, bool is_static)
{
    const struct rewrite_options *options = class->options;
    struct field_use *use = arena_new(&class->arena, 1, sizeof *use);
    struct member_ref *field = &use->subject.ref;
    struct resolved_field resolved;

    *field = pool_field(&class->file.pool, constant);
    if (class->damage.found)
        return use;
    use->subject.is_static = is_static;
    use->names_this_class = name_equals(field->owner, class->file.name);
    if (class_shapes_resolve_field(options->shapes, options->loader, class->shape, field, is_static,
                                   &resolved)) {
        field->owner = resolved.declarer;
        use->treatment = choose_treatment(class, field, resolved.flags);
        use->can_validate = use->treatment == FIELD_ORDERED && can_cast_to(class, field);
    } else {
        use->treatment = FIELD_ORDERED;
        use->subject.is_unresolved = true;
    }
    if (use->treatment != FIELD_IGNORED)
        use->type = descriptor_of_field(field->descriptor, &class->arena, &class->damage);
    return use;
}

/* Nothing here depends on whether the declaring class was found, which may differ in a replay. */
static struct field_use *classify_suspect(struct hooked_class *class, const struct field_use *plain)
{
    struct field_use *use = memcpy(arena_take(&class->arena, sizeof *use), plain, sizeof *use);

    use->treatment = FIELD_ORDERED;
    use->subject.is_unresolved = false;
    use->type = descriptor_of_field(use->subject.ref.descriptor, &class->arena, &class->damage);
    use->can_validate =
        use->type.kind != VALUE_REFERENCE || (use->names_this_class && can_cast_to(class, &use->subject.ref));
    return use;
}

/* Pushes a copy of the reference that lies under at most two slots. */
static void copy_from_under(struct writer *out, unsigned slots)
{
    if (slots == 0) {
        emit(out, OP_DUP);
    } else if (slots == 1) {
        emit(out, OP_DUP2);
        emit(out, OP_POP);
    } else {
        emit(out, OP_DUP2_X1);
        emit(out, OP_POP2);
        emit(out, OP_DUP_X2);
    }
}

/* Pushes the object whose field the instruction is about to access, or null for a static. */
static void copy_receiver(struct writer *out, uint8_t opcode, enum value_kind kind)
{
    if (opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC)
        emit(out, OP_ACONST_NULL);
    else
        copy_from_under(out, opcode == OP_GETFIELD ? 0 : value_kind_slots(kind));
}

static bool is_read(uint8_t opcode)
{
    return opcode == OP_GETFIELD || opcode == OP_GETSTATIC;
}

/* The instruction stays, to link, initialise and throw as it would; the bridge may then read again. */
static void validate_read(struct hooked_method *method, uint32_t index, struct field_use *use)
{
    bool is_static = method->code.instructions[index].opcode == OP_GETSTATIC;

    emit(&method->before, is_static ? OP_ACONST_NULL : OP_DUP);
    hook_call_at(method, &method->after, (enum bridge_method)(BRIDGE_READ + use->type.kind),
                 hook_site(method, index, SITE_READ, &use->subject));
    hook_cast(method, &method->after, use->type);
}

static void bracket_access(struct hooked_method *method, uint32_t index, struct field_use *use)
{
    const struct instruction *instruction = &method->code.instructions[index];
    enum site_kind kind = is_read(instruction->opcode) ? SITE_READ : SITE_WRITE;

    /* The events of a class's initialiser must come before this one, in every mode. */
    if (instruction->opcode == OP_GETSTATIC || instruction->opcode == OP_PUTSTATIC) {
        emit_indexed(&method->before, OP_GETSTATIC, instruction->operand);
        emit_pop(&method->before, use->type.kind);
    }
    copy_receiver(&method->before, instruction->opcode, use->type.kind);
    hook_call_at(method, &method->before, BRIDGE_BEFORE, hook_site(method, index, kind, &use->subject));
    hook_end_access(method);
}

static void watch_access(struct hooked_method *method, uint32_t index, struct field_use *use)
{
    uint8_t opcode = method->code.instructions[index].opcode;
    enum site_kind kind = is_read(opcode) ? SITE_PLAIN_READ : SITE_PLAIN_WRITE;

    copy_receiver(&method->before, opcode, use->type.kind);
    hook_call_at(method, &method->before, BRIDGE_WATCH, hook_site(method, index, kind, &use->subject));
}

static bool prepare_for(struct hooked_method *method, const struct field_use *use)
{
    switch (use->treatment) {
    case FIELD_ORDERED:
        return hook_prepare(method);
    case FIELD_WATCHED:
        return method->policy.may_watch && hook_prepare_extra(method);
    case FIELD_PLAIN:
        return method->policy.watches_all && hook_prepare_extra(method);
    default:
        return false;
    }
}

/* The message of a NullPointerException says where the null came from, which must not change in a replay. */
static bool is_validated(const struct rewrite_options *options, const struct field_use *use)
{
    return use->can_validate &&
           (!options->serial || (options->as_recorded && use->type.kind == VALUE_REFERENCE));
}

void hook_field_access(struct hooked_method *method, uint32_t index)
{
    const struct instruction *instruction = &method->code.instructions[index];
    struct constant_use *known = hook_constant_use(method->class, instruction->operand);
    uint8_t opcode = instruction->opcode;

    if (!known || !method->policy.has_points)
        return;
    if (!known->field)
        known->field = classify_field(method->class, instruction->operand,
                                      opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC);

    bool is_suspect = hook_suspect(method, index) || instruction_has_step(method, index);
    if (is_suspect && !known->suspect_field)
        known->suspect_field = classify_suspect(method->class, known->field);

    struct field_use *use = is_suspect ? known->suspect_field : known->field;
    if (!prepare_for(method, use))
        return;
    /* An uninitialised object cannot be passed to a method, and no other thread can have it. */
    if (opcode == OP_PUTFIELD && use->names_this_class && index < method->first_initialized)
        return;
    if (method->is_unshared && method->is_unshared[index])
        return;

    if (use->treatment != FIELD_ORDERED)
        watch_access(method, index, use);
    else if (is_read(opcode) && is_validated(method->class->options, use))
        validate_read(method, index, use);
    else
        bracket_access(method, index, use);
    hook_commit(method, index);
}

bool hook_collection_call(struct hooked_method *method, uint32_t index)
{
    const struct suspect_access *suspect = hook_suspect(method, index);

    if (!suspect || !hook_prepare(method))
        return false;

    struct site_subject callee = {
        .ref = pool_method(method->code.pool, method->code.instructions[index].operand)};
    copy_from_under(&method->before, suspect->argument_slots);
    hook_call_at(method, &method->before, BRIDGE_BEFORE_COLLECTION,
                 hook_site(method, index, suspect->writes ? SITE_WRITE : SITE_READ, &callee));
    hook_end_access(method);
    hook_commit(method, index);
    return true;
}

/* Pushes the array and the index that the instruction is about to use. */
static void copy_array_and_index(struct writer *out, uint8_t opcode)
{
    if (opcode <= OP_SALOAD) {
        emit(out, OP_DUP2);
    } else if (opcode == OP_LASTORE || opcode == OP_DASTORE) {
        emit(out, OP_DUP2_X2);
        emit(out, OP_POP2);
        emit(out, OP_DUP2_X2);
    } else {
        emit(out, OP_DUP_X2);
        emit(out, OP_POP);
        emit(out, OP_DUP2_X1);
    }
}

void hook_element_access(struct hooked_method *method, uint32_t index)
{
    uint8_t opcode = method->code.instructions[index].opcode;
    bool is_load = opcode <= OP_SALOAD;

    if (method->policy.orders_elements && (opcode == OP_AALOAD || opcode == OP_AASTORE)) {
        if (!hook_prepare(method))
            return;
        copy_array_and_index(&method->before, opcode);
        hook_call_at(method, &method->before, BRIDGE_BEFORE_ELEMENT,
                     hook_site(method, index, is_load ? SITE_READ : SITE_WRITE, NULL));
        hook_end_access(method);
        hook_commit(method, index);
    } else if (method->policy.watches_all && hook_prepare_extra(method)) {
        copy_array_and_index(&method->before, opcode);
        hook_call_at(method, &method->before, BRIDGE_WATCH_ELEMENT,
                     hook_site(method, index, is_load ? SITE_PLAIN_READ : SITE_PLAIN_WRITE, NULL));
        hook_commit(method, index);
    }
}
