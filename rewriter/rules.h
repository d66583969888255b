/*
 * The rules: everything that the rewriter knows about particular classes and methods, as data.
 *
 * A row names members by two globs, in which only `*` is special, and perhaps a descriptor. Within
 * an action, the first row that matches wins. docs/rewriter.md shows the code that each action makes.
 */
#pragma once

#include "common/site.h"
#include "rewriter/arena.h"

enum rule_action {
    /* These name a method that is being rewritten: one of the JDK's, unless the row says `in_all_classes`. */

    /* No hook at all. */
    RULE_SKIP,
    /* Its monitors and memory accesses are not points, although those of its callees are. */
    RULE_NO_POINTS,
    /* mute() on entry, unmute() on every exit, and no event inside. */
    RULE_MUTE,
    /* Exempts methods from the RULE_MUTE rows that follow. */
    RULE_KEEP,
    /* Calls in it take their RULE_CALL_FILTER row, even if it is muted. */
    RULE_FILTER_CALLS,
    /* hook(Object self, Object firstArgument, int site) on entry. */
    RULE_ENTRY,
    /* hook(arguments, int site) on entry to a static method, in place of that. The row has a descriptor. */
    RULE_ENTRY_ARGUMENTS,
    /*
     * result = hook(result, Object self, int site) before each return. A void method has no result, and
     * passes its first argument in place of self if that is a reference.
     */
    RULE_RETURN,
    /* result = hook(result, Object self, Object firstArgument, int site) in place of that. */
    RULE_RETURN_ARGUMENT,
    /* hook(Object exception, Object self, int site) as an exception leaves it. It needs a return rule too. */
    RULE_THROW,
    /* The RULE_CALL_NEW rows apply in it, as they do in all of the program's classes. */
    RULE_NOTE_NEW,
    /* The native moves to a prefixed name, and the method becomes `return hook(Object self, arguments)`. */
    RULE_NATIVE_BODY,
    /* Its aaload and aastore are points. */
    RULE_ORDER_ELEMENTS,
    /* Its plain Unsafe accesses are points, as they are in all of the program's classes. */
    RULE_ORDER_UNSAFE,
    /* Its plain fields and array elements are watched, as they are in all of the program's classes. */
    RULE_WATCH,
    /* this = hook(Object self) on entry. */
    RULE_SWAP_SELF,
    /* --trace leaves it out. */
    RULE_NO_TRACE,
    /* Names no method: the class gets a transient synthetic field of this name and descriptor. */
    RULE_ADD_FIELD,
    /*
     * A class that lacks this instance method gets it. It is public and calls `target`, which is the
     * superclass's if it has the same name. With no target it is for the bridge, and calls the hook.
     */
    RULE_ADD_METHOD,

    /* These name a field by the class that declares it, and apply wherever it is accessed. */

    /* A plain field that is a point, unless it is final. */
    RULE_ORDER_FIELD,
    /* Undoes RULE_ORDER_FIELD for a field, and RULE_ORDER_ELEMENTS and RULE_ORDER_UNSAFE for a method. */
    RULE_SKIP_PLAIN,
    /* A volatile field that is not a point. */
    RULE_SKIP_FIELD,
    /* A plain field that is watched in the JDK's code too. */
    RULE_WATCH_FIELD,

    /* These name a method as a call instruction spells it, and apply to calls from any class. */

    /* result = hook(result, int site) after the call. A void method has no result. */
    RULE_CALL_RESULT,
    /* result = hook(result) instead, where the caller has a RULE_FILTER_CALLS row. */
    RULE_CALL_FILTER,
    /*
     * The hook is called instead, in muted methods too. A receiver becomes its first argument, an Object,
     * and if the row has a kind of site, the site is its last.
     */
    RULE_CALL_REPLACE,
    /* hook(Object made, Object firstArgument, int site) after a call of a constructor; see RULE_NOTE_NEW. */
    RULE_CALL_NEW,
};

/* Bits, of which a row has at most one. */
enum rule_condition {
    /* With the option `observed`. */
    WHEN_OBSERVED = 1,
    /* In a recording and its replay. */
    WHEN_RECORDED = 2,
    /* In a replay of any schedule. */
    WHEN_REPLAYED = 4,
};

struct rule {
    const char *class_glob;
    const char *member_glob;
    /* NULL matches any. */
    const char *descriptor;
    enum rule_action action;
    /* A method of the bridge. In its descriptor, a reference result is an Object. */
    const char *hook;
    enum site_kind site_kind;
    bool in_all_classes;
    const char *target;
    enum rule_condition when;
    /* For RULE_CALL_RESULT: the hook also gets the calling method's `this`, ahead of the site. */
    bool passes_caller;
};

extern const struct rule rewrite_rules[];
extern const size_t rewrite_rule_count;

/* The table that takes its place in a capture. */
extern const struct rule capture_rules[];
extern const size_t capture_rule_count;

/* Globs over class names, up to a NULL. */
extern const char *const rewrite_tools[];

/*
 * Whether a class belongs to a test framework, a mocking library or a coverage agent. Those count as the
 * JDK's own: the rules apply, their plain fields are not watched, and their static state outlives a schedule.
 */
bool rules_is_tool(const char *class_name);

/* Some of the rows, in their order. */
struct rule_set {
    const struct rule **rows;
    size_t count;
};

/* The table, sorted once for each class so that no question has to go through all of it. */
struct class_rules {
    /* Only those that match the class. */
    struct rule_set methods;
    struct rule_set fields;
    struct rule_set calls;
};

/* `conditions` are those that hold. */
struct class_rules rules_for_class(const char *class_name, bool is_jdk, unsigned conditions,
                                   struct arena *arena);
struct class_rules rules_for_capture(const char *class_name, struct arena *arena);

/* Returns the first row that matches, or NULL. */
const struct rule *rule_set_find(const struct rule_set *set, enum rule_action action, const char *class_name,
                                 const char *member, const char *descriptor);
