/*
 * An observed replay: one that writes a timeline, which is the detail that its schedule left out.
 *
 *   observing.c        turns events into steps, and decides how much detail to keep
 *   observed_events.c  says what an event is about
 *   observed_locks.c   knows who holds what, and the calls of java.util.concurrent's locks
 *   observed_end.c     describes exceptions, and what each thread waits for at a standstill
 *
 * Threads, locks and waits are written throughout, and the rest where observed_window.h says.
 *
 * Unless the agent has the option `timeline`, none of these does anything.
 */
#pragma once

#include "agent/mode.h"
#include "replayer/follower.h"

/* From Agent_OnLoad, and once the JVM has started. */
void observing_load(const struct manifest *manifest);
void observing_start(JNIEnv *env, struct follower *followed);

/* Adds the calls that the option `trace` names. It follows observing_start(). */
void observing_trace(void);

/* What the thread's next event is about. For a wait or sleep, `content` is its limit in nanoseconds. */
void observing_expect(struct jvm_thread *thread, struct subject subject);

/* A plain access, or a use of a class, that turned out to be no event. */
void observing_pass(struct jvm_thread *thread, struct point point);

/* A method of a lock has been entered, or has returned with success. rewriter/rules.c names them. */
void observing_lock_call(struct jvm_thread *thread, jobject self, jobject argument, bool has_returned);

/* Follows the exception's event. */
void observing_uncaught(struct jvm_thread *thread, const struct uncaught *uncaught);

/* Any thread may call these two. The first comes before the second at a deadlock or livelock. */
void observing_standstill(JNIEnv *env);
void observing_finish(void);
