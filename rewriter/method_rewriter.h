/*
 * Rewrites one method: runs the planners of hooks over its code, applies their edits, and writes
 * the new method_info. If the result passes a limit of the JVM, it tries again with fewer hooks.
 */
#pragma once

#include "rewriter/hooks.h"

struct rewritten_method {
    /* One method_info, which may be the original. */
    struct span bytes;
    /* A second one, for a native method that moved to a prefixed name. Otherwise empty. */
    struct span moved_native;
    bool is_changed;
    bool flags_changed;
    /* Why the method lacks some hooks, or NULL. */
    const char *limit;
    /* It lacks all of them, and not only guards and watches. */
    bool lost_points;
    /* The constant pool overflowed, and this method or an earlier one might have done with less. */
    bool filled_pool;
};

/*
 * The result lives in the class's arena; `scratch` is cleared. Without `allows_extras` the method
 * gets no guards or watches. The caller must check the class for damage.
 */
struct rewritten_method method_rewrite(struct hooked_class *class, const struct class_member *member,
                                       bool allows_extras, struct arena *scratch);

/* The method_info that a RULE_ADD_METHOD row describes. */
struct span method_add(struct hooked_class *class, const struct rule *rule, struct arena *scratch);
