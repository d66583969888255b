/*
 * Times the methods that agent.rewriting.trace names.
 *
 * Their hooks are no events and touch nothing of a mode's, so a schedule is the same with and without
 * them. Every call is counted, in memory that grows only with the methods and with the calls in progress.
 */
#pragma once

#include "agent/agent.h"
#include "report/method_times.h"
#include "timeline/writer.h"

/* Must happen before any traced method runs. */
void tracing_define(JNIEnv *env);

/* The same in a JVM that is running, where it binds no native and gives NULL if it fails. */
jclass tracing_define_late(JNIEnv *env);

/* Calls count from here on, and those from before a stop are forgotten. */
void tracing_start(JNIEnv *env);
void tracing_stop(JNIEnv *env);

/* One end of a call. */
struct traced_step {
    jthread thread;
    /* Such as "com.shop.Bank.transfer(Account, long)". */
    const char *method;
    bool is_exit;
    bool throws;
    /* For an entry: the thread is in no other traced call. */
    bool is_outermost;
    /* On CLOCK_MONOTONIC. */
    int64_t nanos;
};

/* The sink gets both ends of each of the first METHOD_TIMES_SPANS calls, on their thread. It runs no Java. */
void tracing_set_sink(void (*sink)(JNIEnv *env, const struct traced_step *step));

/* The step as a timeline has it, with no stack and no event. */
struct timeline_step tracing_timeline_step(struct timeline_writer *writer, const struct traced_step *step,
                                           uint32_t thread);

/* The times so far, with those of the calls in progress. Any thread may ask. The caller frees them. */
struct method_times tracing_snapshot(void);
