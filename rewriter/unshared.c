#include "rewriter/unshared.h"

#include "common/memory.h"
#include "common/names.h"
#include "rewriter/operand_flow.h"

/* The classes whose constructors give the new object to nothing, in every JDK. */
static const char *const discreet_classes[] = {
    "java/lang/Object",
    "java/lang/Number",
    "java/io/InputStream",
    "java/io/OutputStream",
    "java/util/AbstractCollection",
    "java/util/AbstractList",
    "java/util/AbstractMap",
    "java/util/AbstractQueue",
    "java/util/AbstractSet",
    "java/util/concurrent/ForkJoinTask",
    "java/util/concurrent/CompletableFuture$Completion",
    "java/util/concurrent/CompletableFuture$UniCompletion",
    "java/util/concurrent/CompletableFuture$BiCompletion",
};

static bool is_discreet_constructor(const struct code *code, const struct instruction *call)
{
    if (call->opcode != OP_INVOKESPECIAL)
        return false;

    struct member_ref callee = pool_method(code->pool, call->operand);
    for (size_t i = 0; i < COUNT_OF(discreet_classes); i++)
        if (name_equals(callee.owner, discreet_classes[i]))
            return name_equals(callee.name, "<init>");
    return false;
}

static bool names_this(const struct instruction *instruction, enum opcode general, enum opcode short_form)
{
    return instruction->opcode == short_form || (instruction->opcode == general && instruction->operand == 0);
}

/* Returns false if the `this` that is loaded here may escape. */
static bool follow_this(const struct code *code, uint32_t load, bool *is_unshared)
{
    struct operand_use use;

    if (!operand_find_use(code, load, &use))
        return false;
    /* A jump to here could bring another object. */
    for (uint32_t i = load + 1; i <= use.index; i++)
        if (code->is_target[i])
            return false;

    const struct instruction *user = &code->instructions[use.index];
    is_unshared[use.index] = user->opcode == OP_GETFIELD || user->opcode == OP_PUTFIELD;
    return is_unshared[use.index] || is_discreet_constructor(code, user);
}

const bool *unshared_find(const struct code *constructor, struct log_lines ignored)
{
    bool *is_unshared = arena_new(constructor->arena, constructor->count, sizeof *is_unshared);
    uint32_t first_target = constructor->count;
    uint32_t i = 0;

    for (; i < constructor->count; i++) {
        const struct instruction *instruction = &constructor->instructions[i];

        if (constructor->is_target[i] && i < first_target)
            first_target = i;
        if (ignored.count && ignored.items->first == i) {
            i = ignored.items++->last;
            ignored.count--;
            continue;
        }
        if (names_this(instruction, OP_ASTORE, OP_ASTORE_0) ||
            (names_this(instruction, OP_ALOAD, OP_ALOAD_0) && !follow_this(constructor, i, is_unshared)))
            break;
    }
    /* If it escapes, then so it may have at anything later, and at anything that a jump leads to. */
    if (i < constructor->count)
        for (i = i < first_target ? i : first_target; i < constructor->count; i++)
            is_unshared[i] = false;
    return is_unshared;
}
