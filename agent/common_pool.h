/* The common ForkJoinPool and CompletableFuture's timer, which the JDK keeps in static fields. */
#pragma once

#include "agent/agent.h"

/* To be told of each thread that the program starts. Returns true if a reset would make up for its loss. */
bool common_pool_note_thread(JNIEnv *env, const char *name);

/*
 * Once its workers have ended, makes the pool as a new JVM has it. Otherwise the queues and counters
 * of one schedule would send the next down other paths, and no plan could be followed twice.
 */
void common_pool_reset(JNIEnv *env);
