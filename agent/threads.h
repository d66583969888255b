/*
 * The threads under control: the main thread, every thread that unmuted code of a controlled thread
 * starts, and the JVM's own thread once it runs the shutdown hooks. The JVM's service threads are not.
 *
 * Virtual threads each have an operating-system thread here, so a thread-local finds the current one.
 */
#pragma once

#include "agent/agent.h"
#include "common/thread_state.h"

struct jvm_thread {
    struct thread_state *state;
    JNIEnv *env;
    /* A global reference. */
    jthread object;
    int kernel_id;
    /* How deeply the thread was muted before each class initialiser that it is in, innermost last. */
    uint32_t *outer_mutes;
    size_t initialiser_depth;
    size_t initialiser_capacity;
    /* What the thread was last about to do in a serial mode, and the object of that, for reports. */
    struct point point;
    jobject subject;
    /* A global reference to that object, once the thread has had its last turn. */
    jobject awaited;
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

/* Takes control of the current thread, as THREAD_MAIN or THREAD_SHUTDOWN. */
void thread_adopt(JNIEnv *env, uint32_t index);

/* Called around Thread.start0, and from JVMTI's events for a thread's start and end. */
void thread_spawn(struct jvm_thread *parent, jthread child);
void thread_abandon(JNIEnv *env, jthread child);
void thread_begin(JNIEnv *env, jthread object);
void thread_end(JNIEnv *env);

void thread_set_interrupted(struct jvm_thread *thread);

/* These take any thread. The caller frees the name. */
jlong thread_id(JNIEnv *env, jthread object);
char *thread_name(JNIEnv *env, jthread object);

/* Visits each controlled thread that has begun and not ended. None begins or ends meanwhile. */
void threads_visit(void (*visit)(struct jvm_thread *thread, void *context), void *context);

/* JNI for a thread of the agent's own, which the program can see from then on. */
JNIEnv *thread_attach(void);
