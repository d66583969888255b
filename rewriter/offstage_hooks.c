#include "rewriter/offstage_hooks.h"

#include "rewriter/outline.h"

static void call_bridge(struct hooked_method *method, struct writer *out, const char *name,
                        const char *descriptor)
{
    emit_indexed(out, OP_INVOKESTATIC,
                 pool_add_method(method->code.pool, (struct member_ref){REWRITER_BRIDGE, name, descriptor}));
}

void hook_swap_self(struct hooked_method *method, struct writer *prologue)
{
    emit_load(prologue, VALUE_REFERENCE, 0);
    call_bridge(method, prologue, method->policy.swap_rule->hook,
                "(" OBJECT_DESCRIPTOR ")" OBJECT_DESCRIPTOR);
    emit_indexed(prologue, OP_CHECKCAST, method->code.pool->this_class);
    emit_store(prologue, VALUE_REFERENCE, 0);
}

struct log_lines hook_new_log_lines(const struct hooked_method *method)
{
    const struct hooked_class *class = method->class;
    const struct class_edits *edits = class->is_tracing ? NULL : class->options->edits;

    return edits && edits->added ? edits->added[method->member - class->file.methods.items]
                                 : (struct log_lines){0};
}

static const struct log_line *next_line(const struct hooked_method *method)
{
    struct log_lines lines = hook_new_log_lines(method);

    return method->log_lines_done < lines.count ? &lines.items[method->log_lines_done] : NULL;
}

void hook_log_line_start(struct hooked_method *method, uint32_t index)
{
    const struct log_line *line = next_line(method);

    if (!line || line->first != index || !hook_prepare(method))
        return;
    hook_push_site(method, &method->before, hook_site(method, index, SITE_NONE, NULL));
    call_bridge(method, &method->before, "beginLogLine", "(I)V");
    hook_commit(method, index);
}

void hook_log_line_end(struct hooked_method *method, uint32_t index)
{
    const struct log_line *line = next_line(method);

    if (!line || line->last != index || !hook_prepare(method))
        return;
    bool is_condition = opcode_is_branch(method->code.instructions[index].opcode);

    call_bridge(method, is_condition ? &method->before : &method->after, "endLogLine", "()V");
    hook_commit(method, index);
    method->log_lines_done++;
}
