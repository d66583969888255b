/*
 * Code that a replay runs offstage, outside its schedule: what a debugger evaluates, and new log lines.
 *
 * It is muted, and leaves less behind than other muted code does. A class that it initialises is muted too.
 * It prints through streams of its own, joins the queue of no lock, and draws from none of the counters
 * behind hashes and random numbers. What it does to the program's objects is real, and the follower
 * notices that as it would any other change.
 */
#pragma once

#include "agent/mode.h"
#include "schedules/manifest.h"

enum offstage_kind {
    OFFSTAGE_LOG_LINE,
    OFFSTAGE_DEBUGGER,
};

/* One spell of it. Spells nest. */
struct offstage {
    struct jvm_thread *thread;
    struct offstage *outer;
    /* This one or an outer one is the debugger's. */
    bool is_debuggers;
    struct thread_random random;
};

/* Comes before the bridge's other classes. */
void offstage_define(JNIEnv *env);

/* `await_owner` is for a log line that needs another thread's lock, and returns true if others have run. */
void offstage_start(const struct manifest *recorded,
                    bool (*await_owner)(struct jvm_thread *thread, jthread owner));

/* For the current thread. They do nothing if it is not controlled. */
void offstage_begin(struct offstage *spell, enum offstage_kind kind);
void offstage_end(struct offstage *spell);

/* Whether the thread, which may be NULL, is stopped in the debugger or evaluates for it. */
bool offstage_is_debuggers(const struct jvm_thread *thread);

/* Makes the call, or throws, and returns true, if it is the debugger's: no other thread may run meanwhile. */
bool offstage_blocks(struct jvm_thread *thread, const struct blocking *blocking);

/* The program sees this hash for the object, whose header holds another. */
void offstage_note_hash(jobject object, jint hash);

/* These two are for a thread that is offstage. The second takes the thread or monitor. */
void offstage_note_initialiser(const struct site *site);
void offstage_note_waking(JNIEnv *env, enum site_kind kind, jobject target);

/* Whether a log line has been running for a short while, which is then no stall. Any thread may ask. */
bool offstage_is_busy(void);

/* Why threads that the schedule leaves stuck may not be so, or NULL. */
const char *offstage_doubt(void);

/* Lines on what may have caused a divergence, or "". The caller frees them. */
char *offstage_suspicions(void);
