/*
 * Runs the program's main method over and over in one JVM. The launcher's own thread plays the main
 * thread, and then the shutdown thread, of each schedule.
 */
#pragma once

#include "agent/threads.h"

/* Has `run` called in place of the launcher's call of main, before the main class is initialised. */
void harness_take_over(JNIEnv *env, void (*run)(JNIEnv *env));

/* Runs the schedule that has begun until all its threads have ended. Returns false if some remain. */
bool harness_run(JNIEnv *env);

void harness_run_shutdown_hooks(struct jvm_thread *thread);

/* A hash of where the exception was thrown. */
uint64_t harness_place_of(struct jvm_thread *thread, jthrowable exception);
