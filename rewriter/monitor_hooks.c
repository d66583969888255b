#include "rewriter/monitor_hooks.h"

#include "common/names.h"
#include "rewriter/steps.h"

enum {
    NO_LOCAL = -1
};

/* A handler that starts with `[astore x]; aload lock; monitorexit`, as every compiler's does. */
struct release {
    bool exists;
    uint32_t lock;
    uint32_t exit;
};

static int32_t local_of(const struct instruction *instruction, enum opcode general, enum opcode first_short)
{
    if (instruction->opcode == general)
        return instruction->operand;
    if (instruction->opcode >= first_short && instruction->opcode < first_short + SHORT_FORM_LOCALS)
        return (int32_t)(instruction->opcode - first_short);
    return NO_LOCAL;
}

static int32_t loaded_local(const struct instruction *instruction)
{
    return local_of(instruction, OP_ALOAD, OP_ALOAD_0);
}

/* The landing throws what it is given, so the verifier must know that to be a Throwable. */
static bool receives_throwable(struct hooked_method *method, uint32_t handler)
{
    const struct frame *frame = method->map.frames[handler];

    return !frame || (frame->stack_count == 1 && frame->stack->tag == FRAME_OBJECT &&
                      name_equals(pool_class_name(method->code.pool, frame->stack->value), THROWABLE_CLASS));
}

static struct release release_of(struct hooked_method *method, const struct exception_range *range)
{
    const struct code *code = &method->code;
    int32_t stored = local_of(&code->instructions[range->handler], OP_ASTORE, OP_ASTORE_0);
    uint32_t load = range->handler + (stored != NO_LOCAL);
    int32_t lock = loaded_local(&code->instructions[load]);

    if (range->catch_type != CATCH_ANY || lock == NO_LOCAL || lock == stored ||
        code->instructions[load + 1].opcode != OP_MONITOREXIT)
        return (struct release){0};
    /* A jump into the middle would miss the landing's hook. */
    if ((load != range->handler && code->is_target[load]) || code->is_target[load + 1] ||
        !receives_throwable(method, range->handler))
        return (struct release){0};
    return (struct release){true, (uint32_t)lock, load + 1};
}

static void hook_release(struct hooked_method *method, uint32_t handler, struct release release)
{
    emit_load(&method->before, VALUE_REFERENCE, release.lock);
    hook_call_at(method, &method->before, BRIDGE_BEFORE_EXIT,
                 hook_site(method, release.exit, SITE_MONITOR_EXIT, NULL));
    emit(&method->before, OP_ATHROW);
    hook_commit(method, handler)->role = BEFORE_LANDING;
}

/* The outermost catch-any range that starts after the monitorenter. kotlinc puts a nop between. */
static const struct exception_range *range_after_enter(const struct code *code, uint32_t enter)
{
    const struct exception_range *found = NULL;
    uint32_t last_start = enter + 1;

    while (last_start < code->count && code->instructions[last_start].opcode == OP_NOP)
        last_start++;
    for (const struct exception_range *range = code->ranges; range < code->ranges + code->range_count;
         range++)
        if (range->catch_type == CATCH_ANY && range->start > enter && range->start <= last_start)
            found = range;
    return found;
}

/* A capture names a lock by the field in `getfield; dup; astore; monitorenter`, as it searches no heap. */
static site_id enter_site(struct hooked_method *method, uint32_t index)
{
    const struct code *code = &method->code;
    const struct instruction *load = index >= 3 ? &code->instructions[index - 3] : NULL;

    if (!method->class->options->capture || !load ||
        (load->opcode != OP_GETFIELD && load->opcode != OP_GETSTATIC) || load[1].opcode != OP_DUP ||
        code->is_target[index - 2])
        return hook_site(method, index, SITE_MONITOR_ENTER, NULL);

    struct site_subject field = {.ref = pool_field(code->pool, load->operand)};
    return hook_site(method, index, SITE_MONITOR_ENTER, &field);
}

static void hook_enter(struct hooked_method *method, uint32_t index)
{
    site_id site = enter_site(method, index);
    bool has_after = !method->class->options->serial;

    hook_step_at(method, &method->before, index);
    if (has_after) {
        emit(&method->before, OP_DUP);
        hook_call_at(method, &method->after, BRIDGE_AFTER_ENTER, site);
    }
    emit(&method->before, OP_DUP);
    hook_call_at(method, &method->before, BRIDGE_BEFORE_ENTER, site);
    hook_commit(method, index)->after_range = has_after ? range_after_enter(&method->code, index) : NULL;
}

/* kotlinc ends a block's range ahead of `aload lock; monitorexit`. Finds such a range, if there is one. */
static const struct exception_range *range_before_exit(struct hooked_method *method, uint32_t exit)
{
    const struct code *code = &method->code;
    int32_t lock = exit ? loaded_local(&code->instructions[exit - 1]) : NO_LOCAL;

    if (lock == NO_LOCAL)
        return NULL;

    uint32_t first_end = exit - 1;
    while (first_end && code->instructions[first_end - 1].opcode == OP_NOP)
        first_end--;
    for (const struct exception_range *range = code->ranges; range < code->ranges + code->range_count;
         range++) {
        if (range->end < first_end || range->end > exit)
            continue;

        struct release release = release_of(method, range);
        if (release.exists && release.lock == (uint32_t)lock)
            return range;
    }
    return NULL;
}

static void hook_exit(struct hooked_method *method, uint32_t index)
{
    emit(&method->before, OP_DUP);
    hook_call_at(method, &method->before, BRIDGE_BEFORE_EXIT,
                 hook_site(method, index, SITE_MONITOR_EXIT, NULL));

    struct instruction_edit *edit = hook_commit(method, index);
    edit->role = BEFORE_NOT_RETRIED;
    edit->before_range = range_before_exit(method, index);
}

void hook_monitors(struct hooked_method *method)
{
    const struct code *code = &method->code;

    if (!code->has_monitor || !method->policy.has_monitors || !hook_prepare(method))
        return;

    bool *has_landing = arena_new(method->arena, code->count, sizeof *has_landing);
    for (uint32_t i = 0; i < code->range_count; i++) {
        struct release release = release_of(method, &code->ranges[i]);
        if (release.exists && !has_landing[release.exit]) {
            has_landing[release.exit] = true;
            hook_release(method, code->ranges[i].handler, release);
        }
    }
    for (uint32_t i = 0; i < code->count; i++) {
        if (code->instructions[i].opcode == OP_MONITORENTER)
            hook_enter(method, i);
        else if (code->instructions[i].opcode == OP_MONITOREXIT && !has_landing[i])
            hook_exit(method, i);
    }
}
