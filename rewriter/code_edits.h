/*
 * Changes to one method's code, and the one function that applies them.
 *
 * Hooks are snippets of straight-line code that fit anywhere. Whoever plans them says only where
 * each goes and what happens if it throws; everything that holds an offset is then relocated.
 * The new code has this order:
 *
 *     prologue | { before, instruction, after }... | handler | last_handler
 *
 * A branch, a range or a frame that names an instruction comes to name the start of its `before`.
 * The prologue is outside them all, so a loop at offset 0 does not run it again.
 */
#pragma once

#include "rewriter/stack_map.h"

enum before_role {
    BEFORE_PLAIN,
    /*
     * The instruction starts a handler, and `before` ends with athrow. Exceptions land in `before`,
     * and whatever that throws lands on the instruction. Both get the handler's frame.
     */
    BEFORE_LANDING,
    /* If `before` throws, no handler may take it that covers its own code and would run it again. */
    BEFORE_NOT_RETRIED,
    /* The instruction is a return, and `before` is an epilogue that the method's own ranges leave out. */
    BEFORE_EPILOGUE,
};

struct instruction_edit {
    struct span before;
    struct span after;
    enum before_role role;
    /* `after` takes the instruction's place. */
    bool is_removed;
    /* How many bytes of an epilogue `handler` still covers. */
    uint32_t covered_size;
    /* The handlers of these ranges, if any, get whatever the snippets throw, ahead of all others. */
    const struct exception_range *before_range;
    const struct exception_range *after_range;
};

struct code_edits {
    /* By instruction: its edit, or NULL. */
    struct instruction_edit **instructions;
    struct span prologue;
    /* The method's first line begins after the prologue, which then has none. */
    bool lines_skip_prologue;
    /* Catches whatever the method throws. It ends with athrow, and may be empty. */
    struct span handler;
    /* Catches whatever `handler` throws, likewise. */
    struct span last_handler;
    /* `handler` covers from this instruction on. If that is 0, it covers the prologue's last bytes too. */
    uint32_t first_covered;
    uint32_t covered_prologue_size;
    /* An Object that the prologue stores and every frame must keep, or NO_EXTRA_LOCAL. */
    int32_t extra_local;
    uint32_t max_stack;
    uint32_t max_locals;
};

/*
 * Writes the body of the new Code attribute. Returns NULL, or else a phrase that says which of the
 * JVM's limits it would pass. The caller must also check the pool for overflow and damage.
 */
const char *code_edits_apply(const struct code_edits *edits, const struct code *code,
                             const struct stack_map *map, struct writer *out);
