/*
 * What the planners of hooks share: the class and the method in hand, and ways to call the bridge.
 *
 * Each planner looks at one kind of instruction, writes code into the method's `before` and `after`
 * writers, and leaves it to hook_commit to attach that code to the instruction. What a planner
 * learns about a constant it keeps in the class's `uses`, so no name is matched twice.
 */
#pragma once

#include "rewriter/assembler.h"
#include "rewriter/bridge_methods.h"
#include "rewriter/code_edits.h"
#include "rewriter/rewriter.h"
#include "rewriter/rules.h"
#include "rewriter/suspects.h"

/* The field, or the class and member, that a site is about. */
struct site_subject {
    struct member_ref ref;
    bool is_static;
    bool is_unresolved;
    /* The strings have been copied to the site table. */
    bool is_kept;
};

/* What is known about one constant. Each pointer is NULL until an instruction raises the question. */
struct constant_use {
    struct field_use *field;
    /* The same field, where an access of it is a suspect. */
    struct field_use *suspect_field;
    struct call_use *call;
    struct class_use *guard;
};

struct hooked_class {
    const struct rewrite_options *options;
    struct arena arena;
    struct damage damage;
    struct class_file file;
    const struct class_shape *shape;
    struct class_rules rules;
    /* NULL unless the class has been searched for them. */
    struct suspect_access **suspects;
    /* By original constant. */
    struct constant_use *uses;
    /* The constants added for the bridge's methods, or 0. */
    uint16_t bridge[BRIDGE_METHOD_COUNT];
    /* What all its sites share. The class name is NULL until the first of them. */
    struct site site;
    bool site_table_full;
    /* This pass adds the hooks of trace_hooks.h, and no others. */
    bool is_tracing;
};

/* Which hooks a method is to get. */
struct method_policy {
    bool is_skipped;
    bool is_muted;
    bool filters_calls;
    /* Monitors and ordered accesses are hooked. */
    bool has_points;
    /* Monitors are, even if accesses are not. */
    bool has_monitors;
    bool orders_elements;
    bool orders_plain_unsafe;
    bool guards_classes;
    /* Fields that a rule names are watched. */
    bool may_watch;
    /* All plain fields and elements are. */
    bool watches_all;
    bool notes_new;
    const struct rule *swap_rule;
    const struct rule *entry_rule;
    const struct rule *return_rule;
    const struct rule *throw_rule;
};

/* What stands around a method's whole body. */
enum method_wrap {
    WRAP_NONE,
    WRAP_MONITOR,
    /* A synchronized method that keeps its flag, so that the JVM takes and releases the monitor. */
    WRAP_HELD,
    WRAP_MUTE,
    WRAP_CLASS_INIT,
    /* Only the handler that a RULE_THROW row needs. */
    WRAP_THROW,
};

struct hooked_method {
    struct hooked_class *class;
    const struct class_member *member;
    struct arena *arena;
    struct method_policy policy;
    enum method_wrap wrap;
    struct code code;
    /* Guards and watches are extras: they are no events, so a method that is too large goes without. */
    bool allows_extras;
    bool wants_extras;

    /* hook_prepare sets up the rest. */
    bool is_prepared;
    struct stack_map map;
    struct code_edits edits;
    bool is_edited;
    struct writer before;
    struct writer after;
    size_t before_committed;
    size_t after_committed;
    /* Locals from here on may hold values within one snippet. */
    uint32_t first_spare_local;
    /* How many of its new log lines have their hooks. */
    uint32_t log_lines_done;
    /* In a constructor: `this` may be uninitialised before this instruction. */
    uint32_t first_initialized;
    /* Exactly one call initialises it, just ahead of that instruction. */
    bool has_one_super_call;
    /* By instruction, for a constructor in a recorded run, and otherwise NULL; see unshared.h. */
    const bool *is_unshared;
    /* What all its sites share. The method name is NULL until the first of them. */
    struct site site;
};

/* Decodes the rest of the method, once. Call it before planning any hook; false means damage. */
bool hook_prepare(struct hooked_method *method);

/* Asks for room for a guard or a watch, and prepares the method if there is. */
bool hook_prepare_extra(struct hooked_method *method);

/* Notes damage and returns NULL if there is no such constant. */
struct constant_use *hook_constant_use(struct hooked_class *class, uint16_t index);

/* NULL unless the instruction is a suspect. */
const struct suspect_access *hook_suspect(const struct hooked_method *method, uint32_t index);

/* Makes a site at an instruction. `subject` may be NULL. */
site_id hook_site(struct hooked_method *method, uint32_t index, enum site_kind kind,
                  struct site_subject *subject);

void hook_push_site(struct hooked_method *method, struct writer *out, site_id site);
void hook_call(struct hooked_method *method, struct writer *out, enum bridge_method callee);

/* Pushes the site, which is the last argument, and calls. */
void hook_call_at(struct hooked_method *method, struct writer *out, enum bridge_method callee, site_id site);

/* Ends an access that one of the `before` hooks began. */
void hook_end_access(struct hooked_method *method);

/* The constant for a rule's hook that takes a result, then `more_arguments`, and returns the result. */
uint16_t hook_add_filter(struct hooked_class *class, const struct rule *rule, enum value_kind result,
                         const char *more_arguments);

/* Gives back its type to a value that the bridge returned as an Object. */
void hook_cast(struct hooked_method *method, struct writer *out, struct value_type type);

/* Attaches what has been written since the last commit to an instruction. */
struct instruction_edit *hook_commit(struct hooked_method *method, uint32_t index);
