/* Runs schedule after schedule in this JVM until one fails, and shrinks that one. */
#pragma once

#include "agent/agent.h"

/* Follows exploration_load(). */
void search_load(void);

/* Ends the JVM when the search does. */
void search_run(JNIEnv *env);
