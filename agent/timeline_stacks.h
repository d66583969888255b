/* Java stacks as a timeline's frames. Callers take turns: these functions have no lock of their own. */
#pragma once

#include "agent/agent.h"
#include "timeline/writer.h"

void timeline_stacks_start(JNIEnv *env, struct timeline_writer *opened);

/*
 * The stack of a thread, or with NULL of the current one. It leaves out the bridge's frames, and those by
 * which the JDK or a test framework came to call the program.
 */
const struct timeline_frame *timeline_stack_of(JNIEnv *env, jthread thread);

/* The same, from an array of StackTraceElement. */
const struct timeline_frame *timeline_stack_from_trace(JNIEnv *env, jobjectArray trace);

/* JVMTI's depth of the current thread's innermost frame at this place, or -1. */
jint timeline_depth_of(JNIEnv *env, const struct timeline_place *place);

/* A local reference to some loaded class of this name, which has dots, or NULL. It is slow. */
jclass timeline_find_class(JNIEnv *env, const char *name);
