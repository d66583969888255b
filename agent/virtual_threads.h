/*
 * Virtual threads that stay virtual, as they do in a recording and in its replay.
 *
 * The JDK's scheduler, its carriers and its timers are not controlled, and the methods of VirtualThread
 * that deal with them are muted. Hooks around those methods give the events that a platform thread has
 * in the JVM's natives. A carrier takes on the identity of the thread that it has mounted, and again
 * while it winds that thread up, since it then tells joiners and the thread's container.
 *
 * A search has no use for that scheduler, and so binds each virtual thread to an operating-system thread.
 * The JDK then uses another class, which works through the natives, and nothing here applies.
 */
#pragma once

#include "agent/threads.h"

/* Defines SyncPointVirtual, which has the hooks. */
void virtual_threads_define(JNIEnv *env);

/* Whether this is a VirtualThread, and not a platform thread or a bound one. */
bool virtual_thread_is(JNIEnv *env, jthread object);

/* What a scheduler runs to mount the thread. */
jobject virtual_thread_continuation(JNIEnv *env, jthread object);
void virtual_thread_set_scheduler(JNIEnv *env, jthread object, jobject scheduler);

/* NULL unless the thread is mounted. */
jthread virtual_thread_carrier(JNIEnv *env, jthread object);
