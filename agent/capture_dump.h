/*
 * What each thread of a running JVM waits for and holds, at one instant. An attached agent is not given the
 * JVMTI capabilities for that, so this asks java.lang.management.
 */
#pragma once

#include "agent/agent.h"
#include "common/capture_area.h"

/* Returns the first of a chain of notes, or 0 if the JVM lacks that module or the heap is full. */
note_id capture_dump(JNIEnv *env);
