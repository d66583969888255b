/* What the kernel says of this process's threads, for watchdogs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The calling thread's id in the kernel. Only its first call is a system call. */
int task_own_id(void);

/* The processor time that a thread has used, or 0 if it has ended. */
int64_t task_cpu_nanos(int kernel_id);

/* True if every thread but the caller is asleep, so that the JVM is not merely collecting garbage. */
bool tasks_are_idle(void);

/* Starts a detached thread that takes no signals, and that the JVM does not know. */
bool task_try_start(const char *name, void *(*run)(void *), void *argument);

/* The same, but a failure aborts the process. */
void task_start(const char *name, void *(*run)(void *), void *argument);
