/*
 * One explored schedule in a fresh JVM, which starts and ends just as it will in a replay. Its events
 * go to a journal, from which the command makes the schedule.
 */
#pragma once

#include "agent/mode.h"

/* These two follow exploration_load() and exploration_start(). */
void once_load(void);
void once_start(void);

void once_add_thread(struct thread_state *thread, uint32_t parent, const char *name);
void once_add_site(struct point point);
void once_add_class(const char *name, uint64_t hash, const char *outline);
void once_add_exception(const struct thread_state *thread, const char *description);

void once_turn(struct thread_state *thread, struct point point);
/* `value` is NULL for an event that has none. */
void once_count(struct thread_state *thread, struct point point, const int64_t *value);

/* The JVM is shutting down by itself. */
void once_stop(void);

/* The schedule ends here, at its failure. */
_Noreturn void once_end(void);
