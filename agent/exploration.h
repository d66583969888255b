/*
 * What the parts of the exploring agent share: the scheduler, the schedule in hand, and its failure.
 *
 *   explore_mode.c  turns the program's events into the scheduler's steps
 *   class_init.c    initialises classes as the model allows, and again for each schedule
 *   racing.c        finds data races, and makes their sites points
 *   search.c        runs many schedules in this JVM, which only gives a hint
 *   once.c          runs one schedule, as a replay will, and writes it to a journal
 *
 * Only the holder of the token uses any of this.
 */
#pragma once

#include "agent/mode.h"
#include "explorer/hint.h"
#include "explorer/plan_noter.h"
#include "explorer/strategy.h"
#include "replayer/scheduler.h"

struct failure {
    /* OUTCOME_PASS for none. */
    enum outcome outcome;
    /* Two failures are of one kind if this and the outcome agree, and are the same if `place` does too. */
    uint64_t kind;
    uint64_t place;
    char description[512];
};

struct exploration {
    const struct search_request *request;
    struct search_result *result;
    struct scheduler *scheduler;
    struct plan_noter *noter;
    /* What this JVM was given, and will pass on. */
    struct hint hint;
    bool is_once;
    /* The strategy makes claims about the schedules that it has not run. */
    bool is_exhaustive;
    /* Some schedule in this JVM has started a thread of the program's own. */
    bool has_had_threads;
    /* A finalizer or cleaning action was cut off, or its wake-up of a thread was ignored. */
    _Atomic bool has_ignored_cleanup;

    /* Of the schedule in hand. */
    _Atomic bool is_running;
    struct failure failure;
    /* Something has happened that no later schedule in this JVM can undo. */
    bool is_spoiled;
};

extern struct exploration exploration;

void exploration_load(void);
void exploration_start(JNIEnv *env);

/* The strategy that the command asked for. */
struct strategy *exploration_new_strategy(void);
struct strategy_options exploration_strategy_options(void);

/* Begins a schedule, in which the main thread has the token. Its plan is noted. */
void exploration_begin(struct chooser *chooser, uint64_t seed, bool detects_races);

/* The next of this schedule's random numbers, and thread ids. */
uint64_t exploration_draw(void);
int64_t exploration_thread_id(void);

/* The object's identity hash, and the location of what an event is about. */
jint exploration_hash(JNIEnv *env, jobject object, jint known);
uint64_t exploration_locate(JNIEnv *env, struct subject subject);

/* Waits until the thread's step is chosen. Returns false, with an exception pending, if it must unwind. */
bool exploration_step(struct jvm_thread *thread, struct point point, uint64_t location);
void exploration_throw(struct jvm_thread *thread);

/* Makes a finalizer or cleaning action, which any thread may be running, throw. */
void exploration_refuse_cleanup(JNIEnv *env);

/* Counts an event, with its value if the point has one. */
void exploration_count(struct jvm_thread *thread, struct point point);
void exploration_count_value(struct jvm_thread *thread, struct point point, int64_t value);

/* Notes the schedule's failure, unless it has one or is unwinding. Returns whether it did. */
bool exploration_fail(enum outcome outcome, uint64_t kind, uint64_t place, const char *description);

/* Writes the hint, and gives the verdict. */
void exploration_conclude(enum outcome outcome, const char *message);
_Noreturn void exploration_exit(enum outcome outcome, const char *message);

/* Guards the hint's racing sites against a watchdog that is writing them out. */
void exploration_add_racing(uint32_t site);
