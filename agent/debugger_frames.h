/*
 * Keeps the bridge out of the debugger's sight. A thread that awaits its turn does so inside the bridge,
 * and is shown at the program's line that called it.
 */
#pragma once

#include "agent/agent.h"

/* Replaces the functions that count frames by ones that skip the bridge's at the top of a stack. */
void debugger_frames_hide_bridge(struct jvmtiInterface_1_ *functions, const struct jvmtiInterface_1_ *jvm);

/* Whether the current thread is in the bridge, or in something that the bridge has called. */
bool debugger_frames_are_in_bridge(JNIEnv *env);
