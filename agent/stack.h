/* Java stacks, without the bridge's frames. */
#pragma once

#include "agent/agent.h"

#include <stdio.h>

/* The class of the current thread's nearest frame that is not in the class named `skip`, or NULL. */
jclass stack_caller(JNIEnv *env, const char *skip);

/* Prints a line for each frame, as Java does. */
void stack_print(JNIEnv *env, jthread thread, FILE *out);
