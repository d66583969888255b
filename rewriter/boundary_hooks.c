#include "rewriter/boundary_hooks.h"

#include "common/names.h"
#include "rewriter/offstage_hooks.h"
#include "rewriter/outline.h"
#include "rewriter/steps.h"

#define TWO_OBJECTS_AND_SITE OBJECT_DESCRIPTOR OBJECT_DESCRIPTOR "I"

static bool is_named(const struct hooked_method *method, const char *name)
{
    return name_equals(method->member->name, name);
}

/* Old class files need not mark their initialiser as static. */
static bool has_receiver(const struct hooked_method *method)
{
    return !(method->member->flags & ACC_STATIC) && !is_named(method, "<clinit>");
}

static struct method_type type_of(struct hooked_method *method)
{
    return descriptor_of_method(method->member->descriptor, method->arena, &method->class->damage);
}

static enum method_wrap choose_wrap(struct hooked_method *method)
{
    const struct class_edits *edits = method->class->options->edits;

    if (method->policy.is_muted) {
        if (!method->code.has_invoke)
            return WRAP_NONE;
        return !is_named(method, "<init>") || (hook_prepare(method) && method->has_one_super_call)
                   ? WRAP_MUTE
                   : WRAP_NONE;
    }
    if (is_named(method, "<clinit>") && edits && edits->has_added_initialiser)
        return WRAP_NONE;
    if (is_named(method, "<clinit>"))
        return method->class->options->is_jdk || method->class->options->capture ? WRAP_NONE
                                                                                 : WRAP_CLASS_INIT;
    if (method->member->flags & ACC_SYNCHRONIZED && method->policy.has_monitors &&
        !is_named(method, "<init>"))
        return method->class->options->capture ? WRAP_HELD : WRAP_MONITOR;
    return method->policy.throw_rule ? WRAP_THROW : WRAP_NONE;
}

/* The body may overwrite local 0, so what the exits need goes into a local of its own. */
static void store_extra_local(struct hooked_method *method, struct writer *out)
{
    method->edits.extra_local = (int32_t)method->first_spare_local++;
    method->edits.max_locals = method->first_spare_local;
    emit_store(out, VALUE_REFERENCE, (uint32_t)method->edits.extra_local);
}

static void load_extra_local(struct hooked_method *method, struct writer *out)
{
    emit_load(out, VALUE_REFERENCE, (uint32_t)method->edits.extra_local);
}

static void load_first_argument(struct hooked_method *method, const struct method_type *type,
                                struct writer *out)
{
    if (type->argument_count && type->arguments[0].kind == VALUE_REFERENCE)
        emit_load(out, VALUE_REFERENCE, has_receiver(method) ? 1 : 0);
    else
        emit(out, OP_ACONST_NULL);
}

static void load_self_and_argument(struct hooked_method *method, const struct method_type *type,
                                   struct writer *out)
{
    if (has_receiver(method) && !is_named(method, "<init>"))
        emit_load(out, VALUE_REFERENCE, 0);
    else
        emit(out, OP_ACONST_NULL);
    load_first_argument(method, type, out);
}

static void call_entry_rule(struct hooked_method *method, struct writer *out)
{
    const struct rule *rule = method->policy.entry_rule;
    struct method_type type = type_of(method);
    struct member_ref hook = {REWRITER_BRIDGE, rule->hook, "(" TWO_OBJECTS_AND_SITE ")V"};

    if (rule->action == RULE_ENTRY_ARGUMENTS) {
        int length = (int)strcspn(rule->descriptor, ")");
        hook.descriptor = arena_format(method->arena, "%.*sI)V", length, rule->descriptor);
        emit_load_arguments(out, type.arguments, type.argument_count, 0);
    } else {
        load_self_and_argument(method, &type, out);
    }
    hook_push_site(method, out, hook_site(method, 0, rule->site_kind, NULL));
    emit_indexed(out, OP_INVOKESTATIC, pool_add_method(method->code.pool, hook));
}

static void call_return_rule(struct hooked_method *method, uint32_t index, struct writer *out)
{
    const struct rule *rule = method->policy.return_rule;
    struct method_type type = type_of(method);
    struct value_type result = type.result;

    if (rule->action == RULE_RETURN && result.kind == VALUE_VOID && type.argument_count &&
        type.arguments[0].kind == VALUE_REFERENCE)
        load_first_argument(method, &type, out);
    else if (!has_receiver(method))
        emit(out, OP_ACONST_NULL);
    else if (is_named(method, "<init>"))
        emit_load(out, VALUE_REFERENCE, 0);
    else
        load_extra_local(method, out);
    if (rule->action == RULE_RETURN_ARGUMENT)
        load_first_argument(method, &type, out);
    hook_push_site(method, out, hook_site(method, index, rule->site_kind, NULL));
    emit_indexed(out, OP_INVOKESTATIC,
                 hook_add_filter(method->class, rule, result.kind,
                                 rule->action == RULE_RETURN ? OBJECT_DESCRIPTOR "I" : TWO_OBJECTS_AND_SITE));
    hook_cast(method, out, result);
}

static void call_throw_rule(struct hooked_method *method, struct writer *out)
{
    const struct rule *rule = method->policy.throw_rule;

    emit(out, OP_DUP);
    load_extra_local(method, out);
    hook_push_site(method, out, hook_site(method, method->code.count - 1, rule->site_kind, NULL));
    emit_indexed(out, OP_INVOKESTATIC,
                 hook_add_filter(method->class, rule, VALUE_VOID, TWO_OBJECTS_AND_SITE));
}

static void push_own_class(struct hooked_method *method, struct writer *out)
{
    static const struct member_ref get_class = {OBJECT_CLASS, "getClass", "()Ljava/lang/Class;"};
    static const struct member_ref get_component = {"java/lang/Class", "getComponentType",
                                                    "()Ljava/lang/Class;"};
    struct class_file *file = &method->class->file;

    if (file->major_version >= CLASS_VERSION_CLASS_LITERALS) {
        emit_indexed(out, OP_LDC_W, file->pool.this_class);
        return;
    }
    /* Unlike Class.forName, this involves no class loader and has no point inside. */
    emit(out, OP_ICONST_0);
    emit_indexed(out, OP_ANEWARRAY, file->pool.this_class);
    emit_indexed(out, OP_INVOKEVIRTUAL, pool_add_method(&file->pool, get_class));
    emit_indexed(out, OP_INVOKEVIRTUAL, pool_add_method(&file->pool, get_component));
}

/*
 * HotSpot will not compile a method in which it sees one reference locked twice, as it would with
 * synchronized (this) in the body. It does not follow a reference through an array.
 */
static void push_disguised_this(struct hooked_method *method, struct writer *out)
{
    emit(out, OP_ICONST_1);
    emit_indexed(out, OP_ANEWARRAY, pool_add_class(method->code.pool, OBJECT_CLASS));
    emit(out, OP_DUP);
    emit(out, OP_ICONST_0);
    emit_load(out, VALUE_REFERENCE, 0);
    emit(out, OP_AASTORE);
    emit(out, OP_ICONST_0);
    emit(out, OP_AALOAD);
}

static void enter_monitor(struct hooked_method *method, struct writer *out)
{
    site_id site = hook_site(method, 0, SITE_MONITOR_ENTER, NULL);

    hook_step_at(method, out, 0);
    if (!has_receiver(method))
        push_own_class(method, out);
    else if (method->code.has_monitor)
        push_disguised_this(method, out);
    else
        emit_load(out, VALUE_REFERENCE, 0);
    emit(out, OP_DUP);
    store_extra_local(method, out);
    emit(out, OP_DUP);
    hook_call_at(method, out, BRIDGE_BEFORE_ENTER, site);
    emit(out, OP_MONITORENTER);

    size_t entered = out->size;
    if (!method->class->options->serial) {
        load_extra_local(method, out);
        hook_call_at(method, out, BRIDGE_AFTER_ENTER, site);
    }
    method->edits.covered_prologue_size = (uint32_t)(out->size - entered);
}

static void note_held_monitor(struct hooked_method *method, struct writer *out)
{
    if (has_receiver(method))
        emit_load(out, VALUE_REFERENCE, 0);
    else
        push_own_class(method, out);
    emit(out, OP_DUP);
    store_extra_local(method, out);
    hook_call_at(method, out, BRIDGE_AFTER_ENTER, hook_site(method, 0, SITE_MONITOR_ENTER, NULL));
}

static void exit_monitor(struct hooked_method *method, struct writer *out)
{
    load_extra_local(method, out);
    emit(out, OP_MONITOREXIT);
}

static void mark_class_init(struct hooked_method *method, uint32_t index, struct writer *out,
                            enum bridge_method callee, enum site_kind kind)
{
    struct site_subject subject = {.ref = {method->class->file.name, "", ""}};

    hook_call_at(method, out, callee, hook_site(method, index, kind, &subject));
}

static void begin_wrap(struct hooked_method *method, struct writer *out)
{
    if (method->wrap == WRAP_MONITOR) {
        enter_monitor(method, out);
    } else if (method->wrap == WRAP_HELD) {
        note_held_monitor(method, out);
    } else if (method->wrap == WRAP_CLASS_INIT) {
        mark_class_init(method, 0, out, BRIDGE_CLASS_INIT_BEGIN, SITE_CLASS_INIT_BEGIN);
    } else if (method->wrap == WRAP_MUTE && !is_named(method, "<init>")) {
        hook_call(method, out, BRIDGE_MUTE);
    } else if (method->wrap == WRAP_MUTE) {
        /* No handler can cover both sides of the call that initialises `this`. */
        hook_call(method, &method->after, BRIDGE_MUTE);
        hook_commit(method, method->first_initialized - 1);
        method->edits.first_covered = method->first_initialized;
    }
}

static void call_end_of_wrap(struct hooked_method *method, uint32_t index, struct writer *out)
{
    if (method->wrap == WRAP_MONITOR || method->wrap == WRAP_HELD) {
        load_extra_local(method, out);
        hook_call_at(method, out, BRIDGE_BEFORE_EXIT, hook_site(method, index, SITE_MONITOR_EXIT, NULL));
    } else if (method->wrap == WRAP_CLASS_INIT) {
        mark_class_init(method, index, out, BRIDGE_CLASS_INIT_END, SITE_CLASS_INIT_END);
    } else if (method->wrap == WRAP_MUTE) {
        hook_call(method, out, BRIDGE_UNMUTE);
    }
}

static void plan_handlers(struct hooked_method *method)
{
    struct writer out = {.arena = method->arena};

    call_end_of_wrap(method, method->code.count - 1, &out);
    if (method->policy.throw_rule)
        call_throw_rule(method, &out);
    emit(&out, OP_ATHROW);
    method->edits.handler = writer_since(&out, 0);
    if (method->wrap == WRAP_MONITOR) {
        exit_monitor(method, &out);
        emit(&out, OP_ATHROW);
        method->edits.last_handler = writer_since(&out, method->edits.handler.size);
    }
}

void hook_entry(struct hooked_method *method)
{
    const struct method_policy *policy = &method->policy;
    struct writer prologue = {.arena = method->arena};

    method->wrap = choose_wrap(method);
    if ((method->wrap == WRAP_NONE && !policy->swap_rule && !policy->entry_rule && !policy->return_rule) ||
        !hook_prepare(method))
        return;

    method->edits.lines_skip_prologue = method->class->options->is_debugged;
    if (policy->swap_rule)
        hook_swap_self(method, &prologue);
    if (policy->entry_rule)
        call_entry_rule(method, &prologue);
    if (policy->return_rule && has_receiver(method) && !is_named(method, "<init>") &&
        method->wrap != WRAP_MONITOR) {
        emit_load(&prologue, VALUE_REFERENCE, 0);
        store_extra_local(method, &prologue);
    }
    if (method->wrap != WRAP_NONE) {
        begin_wrap(method, &prologue);
        plan_handlers(method);
    }
    method->edits.prologue = writer_since(&prologue, 0);
    method->is_edited = true;
}

void hook_return(struct hooked_method *method, uint32_t index)
{
    struct writer *out = &method->before;
    size_t start = out->size;
    size_t covered_size = 0;

    if ((method->wrap == WRAP_NONE && !method->policy.return_rule) || !hook_prepare(method))
        return;

    if (method->wrap != WRAP_NONE)
        call_end_of_wrap(method, index, out);
    if (method->wrap == WRAP_MONITOR) {
        exit_monitor(method, out);
        covered_size = out->size - start;
    }
    if (method->policy.return_rule)
        call_return_rule(method, index, out);

    struct instruction_edit *edit = hook_commit(method, index);
    edit->role = BEFORE_EPILOGUE;
    edit->covered_size = (uint32_t)covered_size;
}
