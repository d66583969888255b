/*
 * The threads under control: the main thread, every thread that unmuted code of a controlled thread
 * starts, and the JVM's own thread once it runs the shutdown hooks. The JVM's service threads are
 * controlled only for their chores; see references.h.
 *
 * A thread-local finds the current one. On a carrier it is the virtual thread that is mounted.
 */
#pragma once

#include "agent/agent.h"
#include "common/thread_state.h"

struct initialiser {
    /* How deeply the thread was muted before. */
    uint32_t outer_mutes;
    /* The rest is for exploring; see class_init.c. */
    bool is_real;
    bool holds_on;
    struct class_facts *class;
    uint64_t position;
};

/* ThreadLocalRandom's state. */
struct thread_random {
    jlong seed;
    jint probe;
    jint secondary;
};

struct jvm_thread {
    struct thread_state *state;
    /* For a virtual thread, these two are its latest carrier's. */
    JNIEnv *env;
    int kernel_id;
    /* A global reference. */
    jthread object;
    /* It runs on carriers (see virtual_threads.h), and what it is in the middle of. */
    bool is_virtual;
    bool is_in_wait;
    bool is_yielding;
    /* A virtual thread, bound or not, is in the JDK's poller, and its next park is for this socket. */
    bool is_polling;
    int polled_file;
    /* It is one of the JVM's own, or stands in for one, and has nothing to do; see references.h. */
    bool is_between_chores;
    /* When recording: the overflows of its stack that have yet to be logged, latest first. */
    struct overflow *overflows;
    /* When exploring: the location of its own monitor. */
    uint64_t identity;
    /* The class initialisers that it is in, innermost last. */
    struct initialiser *initialisers;
    size_t initialiser_depth;
    size_t initialiser_capacity;
    /* When exploring: the class that it has asked the JVM to initialise, and one whose initialiser it is
     * calling. */
    struct class_facts *initialising;
    struct class_facts *rerunning;
    /* For the mode's use_class: what Class.forName is about to initialise, or NULL. */
    jclass named_class;
    /* What the thread was last about to do in a serial mode, and the object of that, for reports. */
    struct point point;
    jobject subject;
    const struct site *last_class_use;
    /* A global reference to that object, once the thread has had its last turn. */
    jobject awaited;
    /* Its innermost spell offstage, or NULL; see offstage.h. */
    struct offstage *offstage;
    struct jvm_thread *next;
    struct jvm_thread *previous;
};

/* The current thread if it is controlled, and the same if it is also not muted. Otherwise NULL. */
struct jvm_thread *thread_current(void);
struct jvm_thread *thread_active(void);

/* Brackets calls into Java that must not be events. Either takes NULL. */
void thread_mute(struct jvm_thread *thread);
void thread_unmute(struct jvm_thread *thread);

void threads_start(JNIEnv *env);

/* Takes control of the current thread, as a thread that has no parent; see the mode's `adopt`. */
void thread_adopt(JNIEnv *env, uint32_t index);

/* Called around Thread.start0, and from JVMTI's events for a thread's start and end. */
void thread_spawn(struct jvm_thread *parent, jthread child);
void thread_abandon(JNIEnv *env, jthread child);
void thread_begin(JNIEnv *env, jthread object);
void thread_end(void);

void thread_begin_virtual(JNIEnv *env, jthread object);

/* These bracket a carrier's time as a virtual thread, which is NULL unless controlled and begun. */
void thread_mount(JNIEnv *env, struct jvm_thread *thread);
void thread_unmount(void);

/* Within that bracket, these make the bridge too take the carrier for the thread. */
void thread_lend_to_carrier(struct jvm_thread *thread, jthread carrier);
void thread_reclaim_carrier(JNIEnv *env, jthread carrier);

/* Ends control of the current thread without telling the mode. */
void thread_release(struct jvm_thread *thread);

/* The state of every thread that was controlled and has ended, and how to get it a little early. */
extern struct thread_state thread_ended;
void thread_mark_ended(struct jvm_thread *thread);

void thread_set_interrupted(struct jvm_thread *thread, bool interrupted);
struct thread_random thread_get_random(const struct jvm_thread *thread);
void thread_set_random(struct jvm_thread *thread, struct thread_random random);

/* These take any thread. The state is NULL if it is not controlled, and the caller frees the name. */
struct thread_state *thread_state_of(JNIEnv *env, jthread object);
bool thread_is_interrupted(JNIEnv *env, jthread object);
jobject thread_park_blocker(JNIEnv *env, jthread object);
jlong thread_id(JNIEnv *env, jthread object);
char *thread_name(JNIEnv *env, jthread object);

/* For the current thread: the exception's array of StackTraceElement, or NULL. */
jobjectArray thread_trace_of(struct jvm_thread *thread, jthrowable exception);

/* Whether it starts with one of these, which end with NULL. */
bool thread_name_is_among(const char *name, const char *const *prefixes);

/* Visits each controlled thread that has begun, has not ended and is not between chores. None begins or ends
 * meanwhile. */
void threads_visit(void (*visit)(struct jvm_thread *thread, void *context), void *context);

/* JNI for a thread of the agent's own, which the program can see from then on. */
JNIEnv *thread_attach(void);
