/* Java stacks, without the bridge's frames. */
#pragma once

#include "agent/agent.h"

#include <stdio.h>

/* The class of the current thread's nearest frame that is not in the class named `skip`, or NULL. */
jclass stack_caller(JNIEnv *env, const char *skip);

/* Whether the class, whose name has slashes, is the bridge's, and whether a stack trace has its frames. */
bool stack_is_bridge(const char *class_name);
bool stack_shows_class(const char *class_name);

/* Neither the JDK's class, nor a test framework's. */
bool stack_is_program_class(JNIEnv *env, jclass class);

/* 0 if unknown. */
jint stack_line_of(const jvmtiFrameInfo *frame);

/* Prints a line for each frame, as Java does. */
void stack_print(JNIEnv *env, jthread thread, FILE *out);

/* What stack_print() would print. The caller frees it. */
char *stack_text(JNIEnv *env, jthread thread);

/* Prints " at " and the current thread's nearest frame that is not the JDK's, if it has one. */
void stack_print_program_frame(JNIEnv *env, FILE *out);
