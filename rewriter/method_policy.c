#include "rewriter/method_policy.h"

#include "rewriter/annotations.h"
#include "rewriter/patterns.h"

const struct rule *method_rule(const struct hooked_class *class, const struct class_member *method,
                               enum rule_action action)
{
    return rule_set_find(&class->rules.methods, action, class->file.name, method->name, method->descriptor);
}

/* A hook in an intrinsic would run only until the JIT compiles its caller. */
static bool stays_intrinsic(struct hooked_class *class, const struct class_member *method, bool has_points)
{
    /* HotSpot knows an intrinsic by its flags too, so one that loses `synchronized` is one no more. */
    if (!class->options->is_jdk || (has_points && method->flags & ACC_SYNCHRONIZED))
        return false;
    return annotations_mark_intrinsic(method, &class->file.pool);
}

struct method_policy method_policy_of(struct hooked_class *class, const struct class_member *method)
{
    const struct rewrite_options *options = class->options;
    bool is_program = !options->is_jdk;
    struct method_policy policy = {0};

    if (method_rule(class, method, RULE_SKIP))
        return (struct method_policy){.is_skipped = true};

    if (!(method->flags & ACC_STATIC))
        policy.swap_rule = method_rule(class, method, RULE_SWAP_SELF);
    policy.entry_rule = method_rule(class, method, RULE_ENTRY_ARGUMENTS);
    if (!policy.entry_rule)
        policy.entry_rule = method_rule(class, method, RULE_ENTRY);
    policy.return_rule = method_rule(class, method, RULE_RETURN_ARGUMENT);
    if (!policy.return_rule)
        policy.return_rule = method_rule(class, method, RULE_RETURN);
    if (policy.return_rule)
        policy.throw_rule = method_rule(class, method, RULE_THROW);
    policy.filters_calls = method_rule(class, method, RULE_FILTER_CALLS);
    policy.is_muted = method_rule(class, method, RULE_MUTE);
    policy.guards_classes = options->serial && is_program && !policy.is_muted;
    policy.has_monitors = !policy.is_muted && !method_rule(class, method, RULE_NO_POINTS) &&
                          patterns_select(options, class->file.name, method->name, &class->arena);
    policy.has_points = policy.has_monitors && !options->capture;
    policy.is_skipped = stays_intrinsic(class, method, policy.has_points);
    if (!policy.has_points)
        return policy;

    policy.notes_new = is_program || method_rule(class, method, RULE_NOTE_NEW);
    if (!method_rule(class, method, RULE_SKIP_PLAIN)) {
        policy.orders_elements = method_rule(class, method, RULE_ORDER_ELEMENTS);
        policy.orders_plain_unsafe = is_program || method_rule(class, method, RULE_ORDER_UNSAFE);
    }
    policy.may_watch = options->serial && options->watch;
    policy.watches_all = policy.may_watch && (is_program || method_rule(class, method, RULE_WATCH));
    return policy;
}
