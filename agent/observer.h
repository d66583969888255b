/* What the parts of an observed replay share; see observing.h. */
#pragma once

#include "agent/observing.h"
#include "timeline/writer.h"

struct observed_thread {
    struct subject subject;
    /* The number of its latest event. */
    uint64_t event;
    /* In these three, OP_NONE means none. The step that began its wait, or its OP_BLOCK: */
    struct timeline_step waiting;
    /* what it was about to do when its turn ended: */
    struct timeline_step pending;
    /* and a release that it has begun, which takes effect with its next write. */
    struct timeline_step releasing;
    /* The thread whose end it last waited for. */
    uint32_t joined;
    /* Stands for the Condition that it is about to await. */
    int32_t condition;
    bool awaits_with_limit;
    /* The stack of the first step in its latest call from the user's code, and that call's receiver. */
    const struct timeline_frame *call;
    struct timeline_object receiver;
};

struct observer {
    /* NULL unless the replay is observed. */
    struct timeline_writer *writer;
    struct observed_thread *threads;
};

extern struct observer observer;

/* Everything here is used between these two. The first returns false if the replay is not observed. */
bool observer_enter(struct jvm_thread *thread);
void observer_leave(struct jvm_thread *thread);

static inline struct observed_thread *observed(const struct jvm_thread *thread)
{
    return &observer.threads[thread->state->index];
}

/* A step of the current thread, with its stack. */
struct timeline_step observer_step(struct jvm_thread *thread, enum timeline_op op);

/* Gives the step its index, and writes it. */
void observer_write(struct timeline_step *step);

/* Events */

enum timeline_op observed_op(const struct site *site);

/* Adds what the thread's event at this site is about to a step from observer_step(). */
void observed_describe(struct jvm_thread *thread, const struct site *site, struct timeline_step *step);

/* What the field that the thread is about to read holds, or NULL if that is not to be shown. */
const struct timeline_text *observed_value(struct jvm_thread *thread, const struct site *site);

/* The first is for a thread's start. The second gives THREAD_NONE for a thread that had none. */
void observed_name_child(struct jvm_thread *parent, uint32_t child);
uint32_t observed_thread_index(jthread object);

/* Locks */

/* The index of another thread that holds the lock, or THREAD_NONE. */
uint32_t observed_holder(struct timeline_object lock, uint32_t thread);

/* Whether the lock's holder has notified on it since that step. */
bool observed_was_notified(const struct timeline_step *wait);

/* Keeps track of the step's effect on who holds what. Returns false if it has none, as for a second entry. */
bool observed_hold(struct timeline_step *step);

/* The outermost call of a lock's method that the stack is in. */
struct lock_call {
    /* OP_LOCK, OP_UNLOCK, OP_WAIT, OP_NOTIFY, OP_NOTIFY_ALL, or OP_NONE for no such call. */
    enum timeline_op op;
    unsigned flags;
    const struct timeline_frame *frame;
};
struct lock_call observed_lock_call(const struct timeline_frame *stack);
