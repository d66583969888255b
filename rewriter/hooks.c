#include "rewriter/hooks.h"

#include "common/names.h"
#include "rewriter/offstage_hooks.h"
#include "rewriter/site_table.h"
#include "rewriter/unshared.h"

/* No snippet puts more than this on top of the method's own operands. */
enum {
    HOOK_STACK_SLOTS = 4
};

/*
 * Finds the call of super() or this(). Compilers finish each `new` with a constructor call further
 * down, so it is the one that no `new` is waiting for. Where the code is laid out otherwise, the
 * answer errs towards "uninitialised".
 */
static void find_super_call(struct hooked_method *method)
{
    const struct code *code = &method->code;
    uint32_t waiting = 0;
    uint32_t calls = 0;

    method->first_initialized = code->count;
    for (uint32_t i = 0; i < code->count; i++) {
        const struct instruction *instruction = &code->instructions[i];
        const struct frame *frame = method->map.frames[i];

        if (frame && frame->locals->has_uninitialized_this)
            method->first_initialized = code->count;
        if (instruction->opcode == OP_NEW)
            waiting++;
        if (instruction->opcode != OP_INVOKESPECIAL ||
            !name_equals(pool_method(code->pool, instruction->operand).name, "<init>"))
            continue;
        if (waiting) {
            waiting--;
        } else {
            method->first_initialized = i + 1;
            calls++;
        }
    }
    method->has_one_super_call = calls == 1 && method->first_initialized < code->count;
}

bool hook_prepare(struct hooked_method *method)
{
    struct hooked_class *class = method->class;
    struct code *code = &method->code;

    if (method->is_prepared || class->damage.found)
        return !class->damage.found;
    if (!code_analyse(code) || !stack_map_read(&method->map, code, &class->file, method->member))
        return false;

    method->is_prepared = true;
    method->edits = (struct code_edits){
        .instructions = arena_new(method->arena, code->count, sizeof *method->edits.instructions),
        .extra_local = NO_EXTRA_LOCAL,
        .max_stack = code->max_stack + HOOK_STACK_SLOTS,
        .max_locals = code->max_locals,
    };
    method->before.arena = method->after.arena = method->arena;
    method->first_spare_local = code->max_locals;
    if (name_equals(method->member->name, "<init>") && class->file.super_name) {
        find_super_call(method);
        if (rewrite_is_recorded(class->options))
            method->is_unshared = unshared_find(code, hook_new_log_lines(method));
    }
    return !class->damage.found;
}

bool hook_prepare_extra(struct hooked_method *method)
{
    method->wants_extras = true;
    return method->allows_extras && hook_prepare(method);
}

struct constant_use *hook_constant_use(struct hooked_class *class, uint16_t index)
{
    if (index < class->file.pool.original_count)
        return &class->uses[index];
    damage_note(&class->damage, "an instruction names constant %u, which does not exist", index);
    return NULL;
}

const struct suspect_access *hook_suspect(const struct hooked_method *method, uint32_t index)
{
    const struct hooked_class *class = method->class;
    const struct suspect_access *suspects =
        class->suspects ? class->suspects[method->member - class->file.methods.items] : NULL;

    return suspects && suspects[index].is_ordered && method->policy.has_points ? &suspects[index] : NULL;
}

static const char *source_file(struct class_file *file)
{
    struct span body;

    if (!attribute_find(file->attributes, &file->pool, "SourceFile", &body))
        return "";

    struct reader reader = reader_of(body);
    return pool_text(&file->pool, reader_u2(&reader));
}

/* Generated classes, and the methods of lambdas, are numbered in the order that they happen to be made. */
static uint32_t hash_without_digits(uint32_t hash, const char *name)
{
    for (; *name; name++)
        if (*name < '0' || *name > '9')
            hash = name_hash_byte(hash, (uint8_t)*name);
    return name_hash_byte(hash, 0);
}

static const struct site *class_site(struct hooked_class *class)
{
    struct site_table *table = class->options->sites;

    if (!class->site.class_name) {
        class->site = (struct site){
            .hash = hash_without_digits(NAME_HASH_SEED, class->file.name),
            .class_name = site_table_keep_text(table, class->file.name),
            .source_file = site_table_keep_text(table, source_file(&class->file)),
            .owner = "",
            .member = "",
            .descriptor = "",
        };
    }
    return &class->site;
}

static const struct site *method_site(struct hooked_method *method)
{
    if (!method->site.method_name) {
        method->site = *class_site(method->class);
        method->site.method_name = site_table_keep_text(method->class->options->sites, method->member->name);
        method->site.hash = strchr(method->member->name, '$')
                                ? hash_without_digits(method->site.hash, method->member->name)
                                : name_hash(method->site.hash, method->member->name);
    }
    return &method->site;
}

static void keep_subject(struct hooked_class *class, struct site_subject *subject)
{
    struct site_table *table = class->options->sites;
    struct member_ref *ref = &subject->ref;

    ref->owner = name_equals(ref->owner, class->file.name) ? class->site.class_name
                                                           : site_table_keep_text(table, ref->owner);
    ref->name = site_table_keep_text(table, ref->name);
    ref->descriptor = site_table_keep_text(table, ref->descriptor);
    subject->is_kept = true;
}

site_id hook_site(struct hooked_method *method, uint32_t index, enum site_kind kind,
                  struct site_subject *subject)
{
    struct hooked_class *class = method->class;
    struct site site = *method_site(method);

    site.kind = kind;
    site.line = method->code.lines[index];
    if (subject) {
        if (!subject->is_kept)
            keep_subject(class, subject);
        site.owner = subject->ref.owner;
        site.member = subject->ref.name;
        site.descriptor = subject->ref.descriptor;
        site.is_static = subject->is_static;
        site.is_unresolved = subject->is_unresolved;
    }
    /* By name, so that adding a kind changes no stored hash. */
    site.hash = name_hash(name_hash(site.hash, site_kind_name(kind)), site.member);

    site_id id = site_table_add(class->options->sites, &site);
    class->site_table_full |= !id;
    return id;
}

void hook_push_site(struct hooked_method *method, struct writer *out, site_id site)
{
    /* Both forms take three bytes, so whether a method fits does not depend on the order of loading. */
    if (site <= INT16_MAX) {
        emit(out, OP_SIPUSH);
        writer_u2(out, site);
    } else {
        emit_indexed(out, OP_LDC_W, pool_add_integer(&method->class->file.pool, site));
    }
}

void hook_call(struct hooked_method *method, struct writer *out, enum bridge_method callee)
{
    struct hooked_class *class = method->class;

    if (!class->bridge[callee])
        class->bridge[callee] = pool_add_method(&class->file.pool, bridge_method_ref(callee));
    emit_indexed(out, OP_INVOKESTATIC, class->bridge[callee]);
}

void hook_call_at(struct hooked_method *method, struct writer *out, enum bridge_method callee, site_id site)
{
    hook_push_site(method, out, site);
    hook_call(method, out, callee);
}

void hook_end_access(struct hooked_method *method)
{
    if (!method->class->options->serial)
        hook_call(method, &method->after, BRIDGE_AFTER);
}

uint16_t hook_add_filter(struct hooked_class *class, const struct rule *rule, enum value_kind result,
                         const char *more_arguments)
{
    const char *type = value_kind_descriptor(result);
    const char *descriptor =
        arena_format(&class->arena, "(%s%s)%s", result == VALUE_VOID ? "" : type, more_arguments, type);

    return pool_add_method(&class->file.pool, (struct member_ref){REWRITER_BRIDGE, rule->hook, descriptor});
}

void hook_cast(struct hooked_method *method, struct writer *out, struct value_type type)
{
    if (type.kind == VALUE_REFERENCE && !name_equals(type.class_name, OBJECT_CLASS))
        emit_indexed(out, OP_CHECKCAST, pool_add_class(&method->class->file.pool, type.class_name));
}

struct instruction_edit *hook_commit(struct hooked_method *method, uint32_t index)
{
    struct instruction_edit **edit = &method->edits.instructions[index];

    /* Several planners may add to one instruction, one straight after the other. */
    if (!*edit)
        *edit = arena_new(method->arena, 1, sizeof **edit);
    (*edit)->before = writer_since(&method->before, method->before_committed - (*edit)->before.size);
    (*edit)->after = writer_since(&method->after, method->after_committed - (*edit)->after.size);
    method->before_committed = method->before.size;
    method->after_committed = method->after.size;
    method->is_edited = true;
    return *edit;
}
