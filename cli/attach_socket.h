/*
 * HotSpot's attach mechanism. A JVM listens on a socket in its /tmp, which it makes when it gets SIGQUIT
 * while a trigger file lies there.
 */
#pragma once

#include "cli/running_jvm.h"

/* Succeeds if the JVM listens already, or can safely be made to. It only reads files. */
bool attach_is_possible(const struct running_jvm *jvm, struct error *error);

/* Has the JVM load an agent, and gives what its Agent_OnAttach returned. Call signals_hold() first. */
bool attach_load_agent(const struct running_jvm *jvm, const char *library, const char *options, int *reply,
                       struct error *error);
