/*
 * The agent: everything that knows JVMTI and JNI.
 *
 * It rewrites each class as the JVM loads it, defines the bridge that rewritten code calls, and wraps
 * the JVM's blocking natives. All that these observe goes to one mode (mode.h), which records it or
 * makes it follow a schedule. JVMTI's callbacks carry no context, so the agent's state is global.
 */
#pragma once

#include "common/agent_options.h"
#include "common/status.h"
#include "rewriter/rewriter.h"

#include <jvmti.h>

struct agent {
    JavaVM *vm;
    jvmtiEnv *jvmti;
    struct agent_options options;
    const struct mode *mode;
    /* NULL unless the command started this JVM. */
    struct status_page *status;
    /*
     * The mode sets these two when it is loaded. What lasts as long as the JVM derives from the seed's
     * low half alone, so a search can change the high half for each schedule.
     */
    uint64_t seed;
    struct rewrite_options rewriting;
    /* The run's inputs are being stored, or come from the schedule; see stored.h. */
    bool has_inputs;
    /* A replay has met something that would explain a divergence, so no data race need be sought. */
    _Atomic bool knows_cause;
    /* The mode gives each virtual thread an operating-system thread; see virtual_threads.h. */
    bool binds_virtual_threads;
    /* The mode takes control of the main thread itself, for each schedule. */
    bool defers_main;
};

extern struct agent agent;

/* Tells the user something that does not change the outcome. */
void agent_remark(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Tells the user at once, whereas the command shows remarks only when the JVM has ended. */
void agent_alert(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Gives the verdict on this run. Only the first one counts. */
void agent_conclude(enum outcome outcome, const char *message);

/* Gives the verdict and ends the JVM at once. */
_Noreturn void agent_exit(enum outcome outcome, const char *message);

/* Ends the JVM with an error. A recording may do so only to refuse its options or the JVM, as that starts. */
_Noreturn void agent_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For any other error: a recording stops and this returns, whereas the other modes fail. */
void agent_give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));
