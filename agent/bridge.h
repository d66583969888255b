/* Defines the bridge's classes in the JVM, and implements their native methods. */
#pragma once

#include "agent/agent.h"

/* How a serial mode steers the bridge's bytecode. Only the token's holder uses these. */
struct serial_flags {
    /* A class guard calls native code unless its site is stamped with this. */
    uint32_t epoch;
    /* Watched accesses call native code even if their site is not known to race. */
    bool watches_all;
    /* Accesses come with what their location holds. */
    bool wants_contents;
    /* The run is an explored one, or follows one. */
    bool is_explored;
    /* Each watched access takes one away, and at zero they all call native code. */
    int32_t plain_budget;
    /* From the class of the object of the event in hand, if that has no identity hash yet. Otherwise 0. */
    uint32_t hash_series;
};

extern struct serial_flags serial_flags;

/* Must happen before any rewritten code runs, and so before System is initialised. */
void bridge_define(JNIEnv *env);

/* Until this call, the bridge does nothing. `order` is what the mode's start() returned. */
void bridge_start(JNIEnv *env, void *order);

/* The recorder's side of the bridge, which record_mode.c implements. */
jboolean JNICALL bridge_begin_turn(JNIEnv *env, jclass bridge, jlong state, jint site);
jboolean JNICALL bridge_nap(JNIEnv *env, jclass bridge, jlong state, jint naps);
