/*
 * In what circumstances each instruction of a class may run, as far as that class's own code shows.
 *
 * An instruction is under a lock if it is in a synchronized method or block, or between calls named
 * like those of a java.util.concurrent Lock. A private method inherits the circumstances of its calls.
 * Which lock it is does not matter here.
 */
#pragma once

#include "rewriter/log_lines.h"

/* A set of these. It is empty for code that only the class's initialiser runs. */
enum lock_context {
    CONTEXT_CONSTRUCTOR = 1 << 0,
    CONTEXT_LOCKED = 1 << 1,
    CONTEXT_UNLOCKED = 1 << 2,
};

struct method_contexts {
    /* It has no instructions if the method has no code. */
    struct code code;
    /* The rest is private. By instruction; NULL if the method takes no lock. */
    bool *is_locked;
    unsigned on_entry;
    bool is_called;
};

/* By method, as is `ignored`, which may be NULL. Its instructions read as nop. Damage is noted in the pool.
 */
struct method_contexts *lock_contexts_find(struct class_file *file, const struct log_lines *ignored,
                                           struct arena *arena);

unsigned lock_context_at(const struct method_contexts *method, uint32_t index);
