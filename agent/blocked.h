/* Describes the threads of a serial run that has come to a standstill. */
#pragma once

#include "agent/threads.h"

/* Keeps what the current thread is about to wait for, since it will have no more turns. */
void blocked_remember(struct jvm_thread *thread);

/* What each thread waits for, who holds that, and its stack, for the caller to free. It counts the blocked
 * ones. */
char *blocked_report(JNIEnv *env, unsigned *blocked);

/* Returns NULL if the monitor is free, and from JDK 23 if a virtual thread holds it. This pauses the whole
 * JVM. */
jthread blocked_monitor_owner(jobject monitor);

/* Whether a thread that is blocked inside the JVM waits for the class of its `last_class_use`. */
bool blocked_awaits_class(const struct jvm_thread *thread);
