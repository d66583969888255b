/*
 * Replaying a StackOverflowError, whose depth depends on what the JIT had compiled by then.
 *
 * No Java code runs and JVMTI says nothing when the JVM throws one. But it begins as a fault on the stack's
 * guard pages, so a recording listens for that signal and notes the stack. The event is logged before the
 * thread's next one: its site is the call that the program's nearest frame was making, and its value has the
 * number of the program's frames. Recording pays nothing until then.
 *
 * The replay of such a schedule gives its threads far larger stacks, and has a hook before each of the
 * program's calls. It throws at that call and depth, or else in place of the thread's next event.
 */
#pragma once

#include "agent/threads.h"

/* The low bits of the value, below the depth. */
enum overflow_place {
    /* In the call, or in the JDK's code behind it. */
    OVERFLOW_AT_CALL,
    /* In a hook, before it had counted its event. */
    OVERFLOW_AT_EVENT,
    /* Likewise, but the hook follows a monitorenter. So the next event is an attempt to leave that monitor.
     */
    OVERFLOW_IN_MONITOR,
    OVERFLOW_PLACES = 4
};

/* Whether frames of this method count towards a depth. */
bool overflow_counts_method(JNIEnv *env, jmethodID method);

struct recorder;
struct follower;

/* For a recording, once the JVM has started. */
void overflow_listen(JNIEnv *env, struct recorder *recorder);

/* The calling thread has entered a monitor at some site for the first time. */
void overflow_note_monitor(void);

/* For a replay whose schedule has an overflow: as the agent loads, and once there is a follower. */
void overflow_make_room(void);
void overflow_follow(struct follower *follower);

/* These throw, and the first then returns true, if the schedule has an overflow at this event or call. */
bool overflow_strikes_event(struct jvm_thread *thread, struct point event);
void overflow_check_call(struct jvm_thread *thread, struct point call);
