/*
 * One exploring JVM (see common/search.h). A *searching* JVM runs many schedules, and what it finds is a
 * hint. A *fresh* one runs a single schedule, and writes a journal.
 *
 * Its output is captured, and it gets no input. Once asked to stop, it is killed unless it ends soon.
 */
#pragma once

#include "cli/jvm.h"
#include "cli/search_settings.h"

struct search_task {
    enum search_goal goal;
    uint32_t job;
    uint64_t first_schedule;
    uint64_t schedules;
    /* Borrowed, and NULL where there is none. Only a fresh JVM gets the journal. */
    char *hint;
    char *found;
    char *journal;
    /* Add the options that make a searching JVM start sooner. */
    bool is_tuned;
};

struct search_jvm {
    struct jvm jvm;
    struct search_task task;
    /* When it was asked to stop, or 0. */
    int64_t stopped_at;
    bool was_killed;
    /* When it was last seen to finish a schedule, or else when it started. */
    int64_t advanced_at;
    uint64_t schedules;
};

/* After a failure there is nothing to free. Otherwise call jvm_free(). */
bool search_jvm_start(struct search_jvm *self, const struct search_settings *settings,
                      const struct search_task *task, struct error *error);

bool search_jvm_is_fresh(const struct search_jvm *self);

/* The failure in the agent's verdict, or OUTCOME_PASS if it has given none. */
enum outcome search_jvm_failure(const struct search_jvm *self);

/* True from the first sight of a failure, while the JVM may still be shrinking it. */
bool search_jvm_has_failure(const struct search_jvm *self);

/* Repeats of these two are harmless. */
void search_jvm_stop(struct search_jvm *self);
void search_jvm_kill(struct search_jvm *self);

/* Returns whether the JVM has ended. Alternate it with search_jvm_pause(). */
bool search_jvm_poll(struct search_jvm *self);

/* Waits for a moment, or until any JVM ends or a signal comes. */
void search_jvm_pause(void);

/* Of an ended JVM: true if the command or the user ended it, so that its exit status means nothing. */
bool search_jvm_was_cut_off(const struct search_jvm *self);
