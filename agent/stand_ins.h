/* A replay's side of references.h: the references that the schedule names, and the threads that do chores. */
#pragma once

#include "agent/agent.h"

/* Reads through the schedule for the names, and starts the threads. `hooks` is SyncPointReferences. */
void stand_ins_start(JNIEnv *env, jclass hooks);

/* Keeps a new reference if the schedule names it. Returns how often its referent is read, if that is known.
 */
jlong stand_ins_expect(JNIEnv *env, jobject reference, jlong name);

/* For each record that names one. If the program has made no such reference, the run has diverged. */
jobject stand_ins_take(JNIEnv *env, jlong name);
