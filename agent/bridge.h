/* Defines the bridge's classes in the JVM, and implements their native methods. */
#pragma once

#include "agent/agent.h"

/* Must happen before any rewritten code runs, and so before System is initialised. */
void bridge_define(JNIEnv *env);

/* Until this call, the bridge does nothing. `order` is what the mode's start() returned. */
void bridge_start(JNIEnv *env, void *order);

/* The recorder's side of the bridge, which record_mode.c implements. */
jboolean JNICALL bridge_begin_turn(JNIEnv *env, jclass bridge, jlong state, jint site);
jboolean JNICALL bridge_nap(JNIEnv *env, jclass bridge, jlong state, jint naps);
