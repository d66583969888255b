/*
 * Hides the rewriter's changes from reflection, and so from serialisation, whose default
 * serialVersionUID depends on each method's modifiers.
 */
#pragma once

#include "agent/agent.h"

/* Takes over the result's list of changed methods. */
void reflection_remember(uint64_t loader, struct rewrite_result *result);

/*
 * Returns what Class.getDeclaredMethods0 would have for the original class, sorted by name. HotSpot's own
 * order is that of the names' addresses, which differs from one run to the next.
 */
jobjectArray reflection_repair(JNIEnv *env, jclass class, jobjectArray methods);
