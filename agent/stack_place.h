/* Where a frame of a Java stack stands, by name. This runs no Java code. */
#pragma once

#include "agent/agent.h"

/* The class name has dots. What is unknown is "" or 0. */
struct stack_place {
    char *class_name;
    char *method_name;
    char *source_file;
    jint line;
};

/* False, with nothing to free, for a frame that stack traces leave out. */
bool stack_place_of(JNIEnv *env, const jvmtiFrameInfo *frame, struct stack_place *place);
void stack_place_free(struct stack_place *place);
