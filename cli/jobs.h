/*
 * The jobs of a search. A job is one JVM after another on one core, with a share of the schedules.
 *
 * A job starts with searching JVMs, each of which hands its hint to the next. It goes over to a fresh JVM
 * for each schedule when that fails: its JVM crashed, or one schedule was seen to affect another. While
 * any job holds a failure the others are stopped, and they start again if the search goes on.
 */
#pragma once

#include "cli/failure.h"
#include "cli/findings.h"

struct jobs;

/* The time limit runs from now. All is borrowed: `workspace` is a folder, and `draft` is as in failure.h. */
struct jobs *jobs_new(const struct search_settings *settings, struct findings *findings,
                      const char *workspace, const char *draft);

/*
 * Runs the jobs until one has ended with a failure, which the caller frees. The others may not have ended
 * yet. Returns false once all have ended for good: the budget is spent, the user has interrupted, or the
 * findings have trouble.
 */
bool jobs_await_failure(struct jobs *jobs, struct failure *failure);

/* From now on every schedule gets a fresh JVM. The user is told so, with the reason. */
void jobs_use_fresh_jvms(struct jobs *jobs, const char *reason);

/* Ends the JVMs that are left, adds their findings, and frees the jobs. */
void jobs_finish(struct jobs *jobs);
