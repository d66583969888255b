/*
 * A mode is what the agent does with the events that it observes: record them, follow a schedule, or
 * choose one.
 *
 * A function that takes a thread is called on that thread, and only if it is not muted, unless it says
 * otherwise. A mode that is ending a schedule may leave an exception pending.
 */
#pragma once

#include "agent/threads.h"
#include "schedules/input_kind.h"

#include <poll.h>
#include <sys/types.h>

struct uncaught {
    jthrowable exception;
    /* With dots. */
    const char *class_name;
    /* The class name, then the message if there is one. */
    const char *description;
};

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

/* Ends the call with the InterruptedException that the JVM itself would throw. */
void blocking_throw(struct jvm_thread *thread, const struct blocking *blocking);

/* What an event is about. */
struct subject {
    /* NULL for nothing, or for memory outside the heap. */
    jobject object;
    /* The object's identity hash, or 0 if it is not known to have one. */
    jint hash;
    /* Within the object: 0 for its monitor, and the complement of the index for a watched element. */
    int64_t offset;
    /* What the location holds, while serial_flags.wants_contents is set. */
    int64_t content;
};

/* One number for what an event is about, or 0 for nothing. An object must have its hash by now. */
static inline uint64_t subject_location(struct subject subject)
{
    if (!subject.object)
        return subject.offset ? (uint64_t)subject.offset | UINT64_C(1) << 63 : 0;
    return (uint64_t)subject.hash << 32 | (uint32_t)subject.offset;
}

/* A call into libc that waits until one of some files is ready. */
struct file_wait {
    /* SITE_INPUT, or SITE_PAUSE for room to write. */
    enum site_kind kind;
    struct pollfd *files;
    size_t count;
    /* Negative for no limit. */
    int millis;
    /* The call is a read or write of the one file, and so waits only if that file's mode says so. */
    bool is_transfer;
};

enum file_verdict {
    FILE_CALL_AS_IS,
    /* No other thread will run before the call returns, so it must not wait. */
    FILE_READY,
    FILE_EXPIRED,
    /* The schedule is ending, and the call is to fail. */
    FILE_ABANDONED,
};

/* A read or poll, whose result depends on how soon the kernel delivers. Results are minus errno on failure.
 */
struct reception {
    int64_t (*call)(const struct reception *reception);
    /* Waits for as much as an earlier run received, which was more than nothing, and takes no more. */
    int64_t (*repeat)(const struct reception *reception, int64_t recorded);
    struct pollfd file;
    int millis;
    char *bytes;
    size_t size;
};

struct mode {
    /* From Agent_OnLoad: sets agent.seed and what the mode wants of agent.rewriting. */
    void (*load)(void);
    /* Once the JVM has started. Returns the recorder's shared memory, or NULL if threads take turns. */
    void *(*start)(JNIEnv *env);
    /* The JVM is shutting down in good order. */
    void (*stop)(void);

    /* These are called from any thread, and may be NULL. */
    /* The agent cannot do its part, but the program can go on. Without this, the JVM ends. */
    void (*give_up)(const char *reason);
    void (*site_used)(struct point point);
    void (*class_loaded)(const char *name, uint64_t hash, const char *outline);
    /* The first time that the program takes input of this kind which is not stored. */
    void (*took_input)(enum input_kind kind);
    /* The program has called System.exit, or Runtime.halt. Any other thread ends the JVM from outside. */
    void (*exiting)(struct jvm_thread *thread, int status, bool runs_hooks);
    /* A thread that is not controlled runs the program's code. */
    void (*escaped)(JNIEnv *env);
    /* A test framework will fail the test unless it ends within this time. */
    void (*time_limit)(int64_t nanos);

    /*
     * The state for a thread that has no parent, or for a child. NULL leaves the thread uncontrolled. For
     * THREAD_NONE, a recording adds the calling thread.
     */
    struct thread_state *(*adopt)(uint32_t index);
    struct thread_state *(*spawn)(struct jvm_thread *parent, jthread child);
    /* The child could not be started after all. May be NULL. */
    void (*cancel)(struct thread_state *child);
    /* These two are called even if the thread is muted. */
    void (*begin)(struct jvm_thread *thread);
    void (*end)(struct jvm_thread *thread);

    void (*event)(struct jvm_thread *thread, struct point point, struct subject subject);
    /* Returns the value that the program is to see. */
    int64_t (*value)(struct jvm_thread *thread, struct point point, jobject subject, int64_t actual);
    /* `known` is the object's identity hash, or 0 if it may have none yet. */
    jint (*hash)(struct jvm_thread *thread, jobject object, jint known);
    void (*output)(struct jvm_thread *thread, const char *bytes, size_t size);
    void (*uncaught)(struct jvm_thread *thread, struct point point, const struct uncaught *uncaught);

    /* Performs the call, or its equivalent, for a muted thread too. */
    void (*block)(struct jvm_thread *thread, const struct blocking *blocking);
    enum file_verdict (*await_files)(struct jvm_thread *thread, const struct file_wait *wait);
    int64_t (*receive)(struct jvm_thread *thread, const struct reception *reception);
    /* For recording: the thread's last event was a write, and turns out to have this value. */
    void (*sent)(struct jvm_thread *thread, int64_t value);
    /* These two are for agent.has_inputs. The first logs or fills in at most LIMIT_PAYLOAD_BYTES. */
    void (*payload)(struct jvm_thread *thread, void *bytes, size_t size);
    /* A value that a replay must have too. If it has not, `describe` says what it had. */
    void (*checksum)(struct jvm_thread *thread, int64_t sum, char *(*describe)(const void *context),
                     const void *context);
    /* Any thread, muted or not controlled, has notified, unparked or interrupted. May be NULL. */
    void (*woke)(JNIEnv *env, enum site_kind kind, jobject target);

    /*
     * For virtual threads that are not bound, muted or not. The first returns true if the park is to return
     * at once. The second follows a park, and a wait that `block` has left with is_in_wait set.
     */
    bool (*begin_park)(struct jvm_thread *thread);
    void (*wake)(struct jvm_thread *thread, bool was_interrupted);
    /* These two may be NULL, and must not block. */
    void (*mounted)(struct jvm_thread *thread);
    void (*unmounting)(struct jvm_thread *thread);

    /* A controlled thread's System.gc() has filled the reference queues. May be NULL. */
    void (*collected)(void);

    /* The rest are for serial modes only. The thread, muted or not, is about to block on a monitor. */
    void (*contended)(struct jvm_thread *thread, jobject monitor);
    void (*use_class)(struct jvm_thread *thread, struct point point);
    void (*plain_access)(struct jvm_thread *thread, struct point point, struct subject subject);
    /* Returns true, and a seed for them, if the bytes of a SecureRandom are to be replaced. */
    bool (*secure_seed)(struct jvm_thread *thread, struct point point, int64_t *seed);
};

extern const struct mode record_mode;
extern const struct mode replay_mode;
extern const struct mode explore_mode;
