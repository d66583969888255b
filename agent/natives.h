/*
 * Wraps the JVM's own natives where they are bound, so that direct calls, reflection and method
 * references all reach the mode.
 */
#pragma once

#include "agent/agent.h"

/* JVMTI's NativeMethodBind event. */
void JNICALL natives_on_bind(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jmethodID method, void *address,
                             void **new_address);
