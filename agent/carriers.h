/*
 * The carriers of a replay's virtual threads.
 *
 * A thread that waits for its turn inside a native keeps its carrier, so the JDK's few would not do. Each
 * virtual thread gets a scheduler of ours instead (SyncPointCarriers.java), which makes carriers as they
 * are needed. A thread has none until its first turn. If its turn ends where it parks, yields or may block
 * on a monitor, it steps aside: it yields, and its scheduler passes the token on and leaves it unmounted
 * until the follower summons it. The few whose turns end elsewhere keep their carriers.
 */
#pragma once

#include "agent/threads.h"
#include "replayer/follower.h"

void carriers_start(struct follower *followed, size_t thread_count);

/* Called by the parent of a virtual thread, before the JDK submits that to its scheduler. */
void carriers_take(struct jvm_thread *parent, jthread child, struct thread_state *state);

/* These two are called by the virtual thread itself. */
void carriers_begin(struct jvm_thread *thread);
void carriers_end(struct jvm_thread *thread);

/* For the follower's host. */
void carriers_summon(struct thread_state *state);

/* For the mode. */
void carriers_mounted(struct jvm_thread *thread);
