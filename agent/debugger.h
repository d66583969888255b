/*
 * A replay under a debugger.
 *
 * The agent loads the JDK's own JDWP agent, and stands between it and the JVM. So it knows when the debugger
 * has stopped a thread, runs what the debugger evaluates offstage (offstage.h), and keeps the bridge out of
 * sight (debugger_frames.h). The interleaving needs no care: a stopped thread keeps or awaits its turn.
 */
#pragma once

#include "agent/threads.h"
#include "replayer/follower.h"

/* From Agent_OnLoad, after the agent's own subscriptions, so that its callbacks come before JDWP's. */
void debugger_load(void);

/* Whether the debugger is, or may be, what keeps the run from going on. Any thread may ask. */
bool debugger_is_pausing(void);

/* These two are for the option break-at, and return from a stop once the debugger lets the program go on. */
void debugger_start(struct follower *follower);
void debugger_reach_end(const char *place);
