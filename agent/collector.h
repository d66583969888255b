/*
 * The JVM's own threads that follow up a collection: they enqueue references, and run finalizers and cleaning
 * actions. None of them is controlled. Tests call System.gc() and then wait for such work, so where threads
 * take turns, that call returns only once the references are in their queues.
 */
#pragma once

#include "agent/agent.h"

/* Call it after a collection that the program asked for. */
void collector_await_references(JNIEnv *env);

/* Whether the current thread is one of those. */
bool collector_owns_current_thread(JNIEnv *env);
