/*
 * A mode is what the agent does with the events that it observes: record them, or follow a schedule.
 *
 * A function that takes a thread is called on that thread, and only if it is not muted, unless it says
 * otherwise. `subject` is the object that the event is about, or NULL.
 */
#pragma once

#include "agent/threads.h"

/* A call of one of the JVM's natives that may block: SITE_SLEEP, SITE_WAIT or SITE_PARK. */
struct blocking {
    enum site_kind kind;
    /* The monitor, for a wait. */
    jobject subject;
    /* How long it blocks at most; negative for no limit. */
    int64_t nanos;
    /* Calls the real native with the program's arguments, which follow. */
    void (*call)(JNIEnv *env, const struct blocking *blocking);
    jobject receiver;
    jlong time;
    jboolean absolute;
};

struct mode {
    /* From Agent_OnLoad: sets agent.seed and what the mode wants of agent.rewriting. */
    void (*load)(void);
    /* Once the JVM has started. Returns the recorder's shared memory, or NULL if threads take turns. */
    void *(*start)(JNIEnv *env);
    /* The JVM is shutting down in good order. */
    void (*stop)(void);

    /* These are called from any thread. */
    void (*site_used)(struct point point);
    void (*class_loaded)(const char *name, uint64_t hash);
    /* Why the program cannot be controlled from here on. */
    void (*lost_control)(const char *reason);

    /* The state for THREAD_MAIN or THREAD_SHUTDOWN, or for a child. NULL leaves the thread uncontrolled. */
    struct thread_state *(*adopt)(uint32_t index);
    struct thread_state *(*spawn)(struct jvm_thread *parent, const char *name);
    /* These two are called even if the thread is muted. */
    void (*begin)(struct jvm_thread *thread);
    void (*end)(struct jvm_thread *thread);

    void (*event)(struct jvm_thread *thread, struct point point, jobject subject, int64_t offset);
    /* Returns the value that the program is to see. */
    int64_t (*value)(struct jvm_thread *thread, struct point point, jobject subject, int64_t actual);
    /* `known` is the object's identity hash, or 0 if it may have none yet. */
    jint (*hash)(struct jvm_thread *thread, jobject object, jint known);
    void (*output)(struct jvm_thread *thread, const char *bytes, size_t size);
    void (*uncaught)(struct jvm_thread *thread, struct point point, const char *class_name,
                     const char *description);

    /* Performs the call, or its equivalent, for a muted thread too. */
    void (*block)(struct jvm_thread *thread, const struct blocking *blocking);
    /* The thread is about to wait for input, or to use a class that may not be initialised. */
    void (*await_input)(struct jvm_thread *thread);
    void (*use_class)(struct jvm_thread *thread, struct point point);
};

extern const struct mode record_mode;
extern const struct mode replay_mode;
