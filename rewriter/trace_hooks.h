/*
 * The hooks of --trace: SyncPointTracer.enter at a method's entry, and exit on every way out.
 *
 * They go in by a pass of their own over the rewritten class, so they cannot change which points it has.
 * The pass adds no member and changes no flag.
 */
#pragma once

#include "rewriter/hooks.h"

#define REWRITER_TRACER "java/lang/SyncPointTracer"

/* Whether a pattern names the method. The class name has slashes. */
bool trace_names(const struct patterns *patterns, const char *class_name, bool is_jdk,
                 const char *method_name, struct arena *arena);

/* Whether a pattern names the method, and it can take hooks. */
bool trace_is_wanted(struct hooked_class *class, const struct class_member *method);

void hook_trace(struct hooked_method *method);

/* For the site that `enter` gets: such as "com.shop.Bank.transfer(Account, long)". The caller frees it. */
char *trace_method_name(const struct site *site);
