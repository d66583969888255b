/*
 * The rewriter: class bytes in, class bytes out, with every point calling the bridge class
 * java.lang.SyncPointRecorder. docs/rewriter.md lists the code that each kind of point becomes.
 *
 * It never loads a class and knows nothing of JNI. Any number of threads may rewrite at once.
 */
#pragma once

#include "common/error.h"
#include "common/site.h"

#include <stddef.h>
#include <stdint.h>

#define REWRITER_BRIDGE "java/lang/SyncPointRecorder"

/* A native method that gets a Java body moves to a private method whose name starts like this. */
#define REWRITER_NATIVE_PREFIX "$reweave$"

struct site_table;   /* rewriter/site_table.h */
struct class_shapes; /* rewriter/class_shapes.h */
struct class_edits;  /* rewriter/outline.h */

/* Globs over package.Class.member. */
struct patterns {
    const char *const *globs;
    size_t count;
};

struct rewrite_options {
    struct site_table *sites;
    /* Tells which fields are volatile. The class being rewritten is added to it. */
    struct class_shapes *shapes;
    /* Identifies the defining class loader to `shapes`. */
    uint64_t loader;
    /* The class is the JDK's, so the table of rules applies and its initialiser is muted. */
    bool is_jdk;
    /* Threads will run one at a time: hooks go before accesses only, and class uses are guarded. */
    bool serial;
    /* With `serial`: the run follows a recording, so whatever the program could notice must be as it was
     * then. */
    bool as_recorded;
    /* With `serial`: watch the program's plain fields and array elements too. */
    bool watch;
    /* With `serial`: drop `final` from the program's static fields, so that <clinit> can run again. */
    bool resettable;
    /* With `serial`: hook the program's calls, so that a recorded StackOverflowError can be thrown there. */
    bool checks_overflow;
    /* With `serial`: the run writes a timeline, so hook the calls of locks too. */
    bool observed;
    /* The class may be loaded already, so only code changes, and only locks are hooked. Needs no `shapes`. */
    bool capture;
    /* The program's code gets steps; see steps.h. */
    bool chaos;
    /* With `serial`: the run is a replay, which may run code offstage. And how the class has changed, or
     * NULL. */
    bool is_replay;
    const struct class_edits *edits;
    /* A breakpoint on a method's first line is to stop after the hooks at its entry, with its monitor held.
     */
    bool is_debugged;
    /* Which methods have their monitors and memory accesses hooked: all if `include` is empty. */
    struct patterns include;
    struct patterns exclude;
    /* Plain fields to treat as if they were volatile. */
    struct patterns fields;
    /* Methods to time; see trace_hooks.h. */
    struct patterns trace;
};

/* Whether the code is for a recording or its replay, which must have the same events. */
static inline bool rewrite_is_recorded(const struct rewrite_options *options)
{
    return !options->serial || options->as_recorded;
}

/* A method whose access flags differ from those that reflection must show. */
struct changed_method {
    char *name;
    char *descriptor;
    uint16_t original_flags;
};

struct rewrite_result {
    /* NULL if the class has no point and so stays as it is. */
    uint8_t *bytes;
    size_t size;
    char *class_name;
    struct changed_method *changed;
    size_t changed_count;
    /* One line for each method that was left without some of its hooks: its name, and why. */
    char **warnings;
    size_t warning_count;
    /* One of those methods lost hooks that are events, not only guards or watches. */
    bool lost_points;
};

bool rewrite_class(const uint8_t *bytes, size_t size, const struct rewrite_options *options,
                   struct rewrite_result *result, struct error *error);

/* The last step of rewrite_class(), for a class that is to have no other hooks. The result may be zeroed. */
bool rewrite_traced(const uint8_t *bytes, size_t size, const struct rewrite_options *options,
                    struct rewrite_result *result, struct error *error);
void rewrite_result_free(struct rewrite_result *result);
