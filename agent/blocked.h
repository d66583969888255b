/* Describes the threads of a serial run that has come to a standstill. */
#pragma once

#include "agent/threads.h"

/* Keeps what the current thread is about to wait for, since it will have no more turns. */
void blocked_remember(struct jvm_thread *thread);

struct blocked_counts {
    unsigned threads;
    unsigned blocked;
};

/* What each thread waits for, who holds that, and its stack. The caller zeroes `counts`, and frees the text.
 */
char *blocked_report(JNIEnv *env, struct blocked_counts *counts);

/* Returns NULL if the monitor is free. This pauses the whole JVM. */
jthread blocked_monitor_owner(jobject monitor);
