/* Notices that a program whose threads run in parallel has deadlocked. */
#pragma once

#include <jni.h>
#include <stdbool.h>

/*
 * Returns only once it has. Call it from a thread of the agent's own. Unless all of the program's threads
 * are controlled, as `sees_all` tells, only a cycle of locks counts.
 */
void deadlock_await(bool (*sees_all)(void));

/* The JVM's ThreadMXBean. If it lacks that module or its heap is full: NULL, with an exception pending. */
jobject deadlock_thread_bean(JNIEnv *env);
