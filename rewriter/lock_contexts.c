#include "rewriter/lock_contexts.h"

#include "common/names.h"

/* Compilers start a synchronized block's handler with `[astore x]; aload lock; monitorexit`. */
enum {
    RELEASE_LENGTH = 3
};

/* A call of one of the class's own private methods. */
struct private_call {
    struct private_call *next;
    const struct method_contexts *caller;
    uint32_t index;
    struct method_contexts *callee;
};

struct survey {
    struct class_file *file;
    struct arena *arena;
    struct method_contexts *methods;
    struct private_call *calls;
};

static void mark_locked(struct method_contexts *method, uint32_t start, uint32_t end)
{
    if (!method->is_locked)
        method->is_locked = arena_new(method->code.arena, method->code.count, sizeof *method->is_locked);
    for (uint32_t i = start; i < end; i++)
        method->is_locked[i] = true;
}

static bool releases_monitor(const struct code *code, uint32_t handler)
{
    for (uint32_t i = handler; i < handler + RELEASE_LENGTH && i < code->count; i++)
        if (code->instructions[i].opcode == OP_MONITOREXIT)
            return true;
    return false;
}

static void mark_blocks(struct method_contexts *method)
{
    struct code *code = &method->code;

    if (!code->has_monitor || !code_analyse(code))
        return;
    for (const struct exception_range *range = code->ranges; range < code->ranges + code->range_count;
         range++)
        if (releases_monitor(code, range->handler))
            mark_locked(method, range->start, range->end);
}

static bool is_private(const struct class_member *method)
{
    return method->flags & ACC_PRIVATE && *method->name != '<';
}

static void note_private_call(struct survey *survey, const struct method_contexts *caller, uint32_t index,
                              const struct member_ref *ref)
{
    const struct member_list *members = &survey->file->methods;
    const struct class_member *member = member_list_find(members, ref->name, ref->descriptor);

    if (!member || !is_private(member))
        return;
    struct private_call *call = arena_take(survey->arena, sizeof *call);
    *call = (struct private_call){survey->calls, caller, index, &survey->methods[member - members->items]};
    call->callee->is_called |= call->callee != caller;
    survey->calls = call;
}

/* The owner is no guide, since the call may spell a subclass or a wrapper of the lock. */
static bool takes_lock(const struct member_ref *call)
{
    if (name_equals(call->name, "lock") || name_equals(call->name, "lockInterruptibly"))
        return name_starts_with(call->descriptor, "()");
    return name_equals(call->name, "tryLock") || name_equals(call->name, "readLock") ||
           name_equals(call->name, "writeLock");
}

/* Some wrappers are released by try-with-resources. */
static bool releases_lock(const struct member_ref *call)
{
    return name_starts_with(call->name, "unlock") || name_equals(call->name, "close");
}

static void survey_calls(struct survey *survey, struct method_contexts *method)
{
    const struct code *code = &method->code;
    uint32_t first_lock = code->count;
    uint32_t last_unlock = 0;

    for (uint32_t i = 0; code->has_invoke && i < code->count; i++) {
        const struct instruction *instruction = &code->instructions[i];
        if (instruction->opcode < OP_INVOKEVIRTUAL || instruction->opcode > OP_INVOKEINTERFACE)
            continue;

        struct member_ref ref = pool_method(code->pool, instruction->operand);
        if (first_lock == code->count && takes_lock(&ref))
            first_lock = i;
        else if (first_lock < i && releases_lock(&ref))
            last_unlock = i;
        if (name_equals(ref.owner, survey->file->name))
            note_private_call(survey, method, i, &ref);
    }
    if (last_unlock)
        mark_locked(method, first_lock, last_unlock);
}

static void blank_out(struct code *code, const struct log_lines *lines)
{
    for (const struct log_line *line = lines->items; line < lines->items + lines->count; line++)
        for (uint32_t i = line->first; i <= line->last; i++)
            code->instructions[i].opcode = OP_NOP;
}

static void survey_method(struct survey *survey, const struct class_member *member,
                          const struct log_lines *ignored, struct method_contexts *method)
{
    struct constant_pool *pool = &survey->file->pool;
    struct span body;

    if (!attribute_find(member->attributes, pool, CODE_ATTRIBUTE, &body) ||
        !code_read(&method->code, body, pool, survey->arena))
        return;
    if (ignored && ignored->count)
        blank_out(&method->code, ignored);
    if (member->flags & ACC_SYNCHRONIZED)
        mark_locked(method, 0, method->code.count);
    mark_blocks(method);
    survey_calls(survey, method);
}

/* A private method without a call is a lambda's body, or is reached from a nested class. */
static unsigned outside_context(const struct class_member *member, const struct method_contexts *method)
{
    if (name_equals(member->name, "<init>"))
        return CONTEXT_CONSTRUCTOR;
    return name_equals(member->name, "<clinit>") || method->is_called ? 0 : CONTEXT_UNLOCKED;
}

/* Returns false once nothing changes. */
static bool spread(const struct private_call *calls)
{
    bool changed = false;

    for (const struct private_call *call = calls; call; call = call->next) {
        unsigned context = lock_context_at(call->caller, call->index);

        changed |= (context & ~call->callee->on_entry) != 0;
        call->callee->on_entry |= context;
    }
    return changed;
}

struct method_contexts *lock_contexts_find(struct class_file *file, const struct log_lines *ignored,
                                           struct arena *arena)
{
    const struct member_list *members = &file->methods;
    struct survey survey = {file, arena, arena_new(arena, members->count, sizeof *survey.methods), NULL};

    for (unsigned i = 0; i < members->count && !file->pool.damage->found; i++)
        survey_method(&survey, &members->items[i], ignored ? &ignored[i] : NULL, &survey.methods[i]);
    for (unsigned i = 0; i < members->count; i++)
        survey.methods[i].on_entry = outside_context(&members->items[i], &survey.methods[i]);
    while (spread(survey.calls))
        ;
    return survey.methods;
}

unsigned lock_context_at(const struct method_contexts *method, uint32_t index)
{
    return method->on_entry && method->is_locked && method->is_locked[index] ? CONTEXT_LOCKED
                                                                             : method->on_entry;
}
