/*
 * Replaying what the collector did: weak, soft and phantom references, their queues, finalizers and cleaners.
 *
 * The references that the program or a WeakHashMap makes are *followed*, and named by their maker and their
 * rank among its references. The JDK's others, such as ThreadLocal's, are not. A look at a followed
 * reference or its queue is an event, with a value only if the referent is gone or the queue gives something.
 *
 * What the JVM's own threads do for a followed reference is a *chore*: noting that it was cleared, running a
 * finalizer or running a cleaning action. A recording takes control of such a thread for each chore, and logs
 * the name. A replay keeps its own collector out of it: it takes each followed reference off its queue, holds
 * the referent for as long as the schedule will read it, and has a stand-in for each of those threads.
 *
 * A search follows no reference; see collector.h.
 */
#pragma once

#include "agent/agent.h"

/* Defines SyncPointReferences, which has the hooks. */
void references_define(JNIEnv *env);

/* Once the bridge has started. */
void references_start(JNIEnv *env);
