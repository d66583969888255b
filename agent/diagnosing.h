/*
 * A diagnosing replay: one that is known to diverge, and is run again to find the races that could be why.
 *
 * It puts every step of the requested turns on a trail (races/trail.h). A thread that read too early
 * diverges before the write that it missed has happened. So the run does not end at the divergence: the
 * other threads go on for as long as the schedule lets them do without that one.
 */
#pragma once

#include "agent/mode.h"
#include "replayer/follower.h"

void diagnosing_start(struct follower *followed);

/* These do nothing outside the requested turns. The first follows an event, and the second may be none. */
void diagnosing_event(struct jvm_thread *thread, struct point point, struct subject subject);
void diagnosing_access(struct jvm_thread *thread, struct point point, struct subject subject, bool is_event);

/* Follows the event that started a thread. */
void diagnosing_spawn(struct jvm_thread *parent, uint32_t child);

/* Call this every few milliseconds from a thread that is not the program's. */
void diagnosing_watch(void);

/* Any thread may call these. The second writes the diagnosis and ends the JVM. */
_Noreturn void diagnosing_diverged(struct thread_state *thread);
_Noreturn void diagnosing_finish(void);
