/*
 * Hashes and seeds for muted code. They are in no schedule, since the thread that asks for one differs
 * from run to run. Yet they can leak, as a table's order or a generator's seed, so they are derived:
 * from the schedule's seed, a class name, and how many were drawn for that name before.
 */
#pragma once

#include "agent/agent.h"

/* Returns the object's identity hash, giving it a derived one if it has none. */
jint muted_hash(JNIEnv *env, jobject object);

/* A seed for the Random that the current thread is constructing. */
jlong muted_seed(JNIEnv *env);
