#include "rewriter/method_rewriter.h"

#include "common/names.h"
#include "rewriter/access_hooks.h"
#include "rewriter/annotations.h"
#include "rewriter/boundary_hooks.h"
#include "rewriter/call_hooks.h"
#include "rewriter/class_guards.h"
#include "rewriter/layout.h"
#include "rewriter/method_policy.h"
#include "rewriter/monitor_hooks.h"
#include "rewriter/offstage_hooks.h"
#include "rewriter/overflow_checks.h"
#include "rewriter/steps.h"
#include "rewriter/trace_hooks.h"

static const char limit_pool[] = "the constant pool would pass 65535 entries";

/* One method on its way through the rewriter. */
struct job {
    struct hooked_class *class;
    const struct class_member *member;
    struct arena *scratch;
    struct method_policy policy;
    /* The rule that gives a native method a body, if any. */
    const struct rule *body_rule;
    struct rewritten_method result;
};

static bool is_native(const struct job *job)
{
    return job->member->flags & ACC_NATIVE;
}

static const char *moved_name(const struct job *job)
{
    return arena_format(job->scratch, REWRITER_NATIVE_PREFIX "%s", job->member->name);
}

static void call_native_target(const struct job *job, struct writer *out)
{
    const struct class_member *member = job->member;
    struct class_file *file = &job->class->file;
    bool is_static = member->flags & ACC_STATIC;
    struct member_ref target = {file->name, moved_name(job), member->descriptor};
    const struct rule *rule = job->body_rule;

    if (rule && rule->target) {
        target.owner = name_equals(rule->target, member->name) ? file->super_name : file->name;
        target.name = rule->target;
    } else if (rule) {
        target = (struct member_ref){REWRITER_BRIDGE, rule->hook,
                                     bridge_stand_in_descriptor(member->descriptor, is_static, job->scratch)};
        is_static = true;
    }
    emit_indexed(out, is_static ? OP_INVOKESTATIC : OP_INVOKESPECIAL, pool_add_method(&file->pool, target));
}

/* A Code attribute that passes the arguments on, to the bridge or to the moved native. */
static struct span forwarding_code(const struct job *job)
{
    struct method_type type =
        descriptor_of_method(job->member->descriptor, job->scratch, &job->class->damage);
    struct writer body = {.arena = job->scratch};
    struct writer code = {.arena = job->scratch};
    uint32_t receivers = job->member->flags & ACC_STATIC ? 0 : 1;

    if (receivers)
        emit_load(&body, VALUE_REFERENCE, 0);
    uint32_t slots = emit_load_arguments(&body, type.arguments, type.argument_count, receivers);
    call_native_target(job, &body);
    emit_return(&body, type.result.kind);

    writer_u2(&code, slots + value_kind_slots(type.result.kind));
    writer_u2(&code, slots);
    writer_u4(&code, (uint32_t)body.size);
    writer_span(&code, writer_since(&body, 0));
    writer_u2(&code, 0); /* exception table */
    writer_u2(&code, 0); /* attributes */
    return writer_since(&code, 0);
}

static void hook_instruction(struct hooked_method *method, uint32_t index)
{
    switch (method->code.instructions[index].opcode) {
    case OP_IALOAD ... OP_SALOAD:
    case OP_IASTORE ... OP_SASTORE:
        hook_element_access(method, index);
        break;
    case OP_IRETURN ... OP_RETURN:
        hook_return(method, index);
        break;
    case OP_GETSTATIC:
    case OP_PUTSTATIC:
        hook_class_use(method, index);
        hook_field_access(method, index);
        break;
    case OP_GETFIELD:
    case OP_PUTFIELD:
        hook_field_access(method, index);
        break;
    case OP_INVOKESTATIC:
        hook_class_use(method, index);
        hook_invocation(method, index);
        break;
    case OP_INVOKEVIRTUAL:
    case OP_INVOKESPECIAL:
    case OP_INVOKEINTERFACE:
        if (!hook_collection_call(method, index))
            hook_invocation(method, index);
        break;
    case OP_NEW:
        hook_class_use(method, index);
        break;
    }
}

/* Returns false as soon as the hooks alone are too long, which spares the site table and the pool. */
static bool plan_hooks(struct hooked_method *method, bool is_forwarder)
{
    if (method->class->is_tracing) {
        hook_trace(method);
        return true;
    }
    hook_entry(method);
    /* A forwarder's one call names an added constant, and is no point. */
    if (is_forwarder) {
        hook_return(method, method->code.count - 1);
        return true;
    }
    hook_monitors(method);
    for (uint32_t i = 0; i < method->code.count; i++) {
        hook_log_line_start(method, i);
        hook_step(method, i);
        hook_instruction(method, i);
        hook_overflow_check(method, i);
        hook_log_line_end(method, i);
        if (method->before.size + method->after.size > CODE_LIMIT)
            return false;
    }
    return true;
}

static struct span write_method(const struct job *job, uint16_t flags, struct span code)
{
    const struct class_member *member = job->member;
    struct constant_pool *pool = &job->class->file.pool;
    struct writer out = {.arena = &job->class->arena};
    struct reader reader = reader_of(member->attributes.bytes);
    struct attribute attribute;

    writer_u2(&out, flags);
    writer_u2(&out, member->name_index);
    writer_u2(&out, member->descriptor_index);
    writer_u2(&out, member->attributes.count + (is_native(job) ? 1u : 0u));
    if (is_native(job))
        attribute_write(&out, pool_add_text(pool, CODE_ATTRIBUTE), code);
    while (attribute_next(&reader, pool, &attribute)) {
        if (name_equals(attribute.name, CODE_ATTRIBUTE))
            attribute.body = code;
        else if (flags != member->flags && job->class->options->is_jdk &&
                 name_equals(attribute.name, ANNOTATIONS_ATTRIBUTE))
            attribute.body = annotations_without_intrinsic(attribute.body, pool);
        attribute_write(&out, attribute.name_index, attribute.body);
    }
    return writer_since(&out, 0);
}

static struct span write_moved_native(const struct job *job)
{
    struct writer out = {.arena = &job->class->arena};
    /* HotSpot aborts if Object gains a method that is not final. */
    uint16_t kind = job->body_rule ? ACC_FINAL : ACC_SYNTHETIC;

    writer_u2(&out, ACC_PRIVATE | ACC_NATIVE | kind | (job->member->flags & ACC_STATIC));
    writer_u2(&out, pool_add_text(&job->class->file.pool, moved_name(job)));
    writer_u2(&out, job->member->descriptor_index);
    writer_u2(&out, 0); /* attributes */
    return writer_since(&out, 0);
}

/* Fills in the result and returns NULL, or else returns the limit that the method would pass. */
static const char *attempt(struct job *job, struct span code, struct hooked_method *method)
{
    struct constant_pool *pool = &job->class->file.pool;
    struct writer new_code = {.arena = job->scratch};

    if (!code_read(&method->code, code, pool, job->scratch) || job->policy.is_skipped)
        return NULL;
    if (!plan_hooks(method, is_native(job)))
        return LIMIT_CODE_SIZE;
    if (job->class->damage.found || (!method->is_edited && !is_native(job)))
        return NULL;
    if (method->is_edited) {
        const char *limit = code_edits_apply(&method->edits, &method->code, &method->map, &new_code);
        if (limit)
            return limit;
        code = writer_since(&new_code, 0);
    }

    uint16_t dropped = ACC_NATIVE | (method->wrap == WRAP_MONITOR ? ACC_SYNCHRONIZED : 0);
    struct span bytes = write_method(job, job->member->flags & ~dropped, code);
    struct span moved_native = is_native(job) ? write_moved_native(job) : (struct span){0};
    if (pool->overflowed)
        return limit_pool;

    job->result.bytes = bytes;
    job->result.moved_native = moved_native;
    job->result.is_changed = true;
    job->result.flags_changed = job->member->flags & dropped;
    return NULL;
}

/* Returns NULL or a limit, and tells whether the method has a place for guards or watches. */
static const char *attempt_afresh(struct job *job, struct span code, bool allows_extras, bool *wants_extras)
{
    struct constant_pool *pool = &job->class->file.pool;
    struct hooked_method method = {
        .class = job->class,
        .member = job->member,
        .arena = job->scratch,
        .policy = job->policy,
        .allows_extras = allows_extras,
    };

    pool->overflowed = false;
    const char *limit = attempt(job, is_native(job) ? forwarding_code(job) : code, &method);
    job->result.filled_pool |= pool->overflowed;
    *wants_extras = method.wants_extras;
    arena_clear(job->scratch);
    return limit;
}

static void rewrite_within_limits(struct job *job, struct span code, bool allows_extras)
{
    bool wants_extras;
    const char *limit = attempt_afresh(job, code, allows_extras, &wants_extras);

    job->result.limit = limit || allows_extras || !wants_extras ? limit : limit_pool;
    if (limit && allows_extras && wants_extras)
        limit = attempt_afresh(job, code, false, &wants_extras);
    if (limit) {
        job->result.limit = limit;
        job->result.lost_points = true;
    }
}

/* Decides whether a native method gets a body. The JDK registers its own by name, so those keep theirs. */
static bool plan_native(struct job *job)
{
    job->body_rule = method_rule(job->class, job->member, RULE_NATIVE_BODY);
    if (job->body_rule) {
        job->policy.is_skipped = false;
        return true;
    }
    if (job->policy.return_rule)
        return !job->policy.is_skipped && !job->class->options->capture;
    return job->member->flags & ACC_SYNCHRONIZED && job->policy.has_points && !job->class->options->is_jdk;
}

struct rewritten_method method_rewrite(struct hooked_class *class, const struct class_member *member,
                                       bool allows_extras, struct arena *scratch)
{
    struct job job = {class, member, scratch, .result.bytes = member->whole};
    struct span code = {0};
    bool has_code = attribute_find(member->attributes, &class->file.pool, CODE_ATTRIBUTE, &code);

    if (!class->is_tracing)
        job.policy = method_policy_of(class, member);
    else if (!trace_is_wanted(class, member))
        return job.result;
    if (is_native(&job) && (has_code || member->attributes.count == UINT16_MAX)) {
        damage_note(&class->damage, "a native method has code, or too many attributes");
    } else if (is_native(&job) ? plan_native(&job) : has_code) {
        rewrite_within_limits(&job, code, allows_extras);
        if (job.policy.is_skipped && (job.policy.entry_rule || job.policy.return_rule)) {
            job.result.limit = "a rule names it, but it is an intrinsic";
            job.result.lost_points = true;
        }
    }
    return job.result;
}

/* It is made as a native method that gets a body, so that the other rules apply to it. */
struct span method_add(struct hooked_class *class, const struct rule *rule, struct arena *scratch)
{
    struct class_member member = {
        .flags = ACC_NATIVE | (rule->target ? ACC_PUBLIC : ACC_SYNTHETIC),
        .name_index = pool_add_text(&class->file.pool, rule->member_glob),
        .descriptor_index = pool_add_text(&class->file.pool, rule->descriptor),
        .name = rule->member_glob,
        .descriptor = rule->descriptor,
    };
    struct job job = {class, &member, scratch, method_policy_of(class, &member), rule, {.is_changed = false}};

    job.policy.is_skipped = false;
    rewrite_within_limits(&job, (struct span){0}, false);
    return job.result.bytes;
}
