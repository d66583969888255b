/*
 * The timeline: what the threads of one run did, in the terms of the user's program. Every view reads it.
 *
 * A schedule holds only enough to repeat a run. A timeline adds what explains it: for each step the
 * operation, the lock or field, and the stack. A replay writes one, and so does a capture.
 *
 * It is a stream of steps. Only the names are tables, which grow with the program and not with the run.
 * A span, such as a lock's hold, is two steps, of which the second links back to the first.
 */
#pragma once

#include "schedules/manifest.h"

enum timeline_source {
    /* Steps are in the schedule's order and carry its event numbers. Their times are the replay's. */
    TIMELINE_FROM_REPLAY,
    /* These two are of threads that ran in parallel, so times are real and steps have no numbers. */
    TIMELINE_FROM_CAPTURE,
    /* Traced methods only. */
    TIMELINE_FROM_RECORDING,
    TIMELINE_SOURCES
};

enum code_origin {
    CODE_JDK,
    CODE_LIBRARY,
    CODE_USER,
    CODE_ORIGINS
};

/* A line of code. Strings are never NULL, and unknown is "" or 0. Class names have dots. */
struct timeline_place {
    /* In each table, ids count from 1 without gaps, in order of first use. */
    uint32_t id;
    const char *class_name;
    const char *method_name;
    const char *source_file;
    uint32_t line;
    enum code_origin origin;
};

/* A stack is its innermost frame. Equal stacks are one pointer. */
struct timeline_frame {
    uint32_t id;
    const struct timeline_place *place;
    const struct timeline_frame *caller;
};

/* What some objects have in common. */
struct timeline_label {
    uint32_t id;
    /* Such as "java.util.concurrent.locks.ReentrantLock", "int[]", or "class Bank" for a Class. */
    const char *class_name;
    /* The field in which it was found, such as "com.shop.Bank.lock", or "". */
    const char *field;
    /* In bytes, of the first such object, or 0. */
    uint32_t size;
    /* From a reader: the highest rank so far. */
    uint32_t count;
};

/* The two together identify an object. */
struct timeline_object {
    /* NULL for no object. */
    const struct timeline_label *label;
    /* Counts the objects of this label from 1. */
    uint32_t rank;
};

#define TIMELINE_LOCKS_PACKAGE "java.util.concurrent.locks."
#define TIMELINE_CONDITION TIMELINE_LOCKS_PACKAGE "Condition"
#define TIMELINE_CLASS_PREFIX "class "
enum {
    TIMELINE_RANK_BITS = 32
};

/* An object as one number, such as a JVMTI tag. No object is 0. */
static inline uint64_t timeline_object_key(struct timeline_object object)
{
    return object.label ? (uint64_t)object.label->id << TIMELINE_RANK_BITS | object.rank : 0;
}

static inline bool timeline_is_same_object(struct timeline_object one, struct timeline_object other)
{
    return one.label == other.label && one.rank == other.rank;
}

/* A hash of the two. Its top bit is set, so it is never a small number. */
uint64_t timeline_location(struct timeline_object object, int32_t slot);

bool timeline_is_class(struct timeline_object object);

struct timeline_text {
    uint32_t id;
    const char *text;
};

enum timeline_op {
    OP_NONE,
    /* `other` is the child, or the thread interrupted or unparked. */
    OP_START,
    OP_INTERRUPT,
    OP_UNPARK,
    OP_BEGIN,
    OP_END,

    /* `object` is a monitor or a lock of java.util.concurrent. Entering one again is no step. */
    OP_LOCK,
    /* `since` is the step that began the hold: an OP_LOCK, or an OP_WAKE with STEP_HOLDS. */
    OP_UNLOCK,
    /* The thread finds the lock held, by `other` if known. Its OP_LOCK, or OP_WAKE if it gives up, has
     * this as `since`. */
    OP_BLOCK,

    /* Each of these five lasts until the thread's OP_WAKE, which has it as `since`. */
    OP_WAIT, /* Object.wait or Condition.await. It ends the hold of `object`, as OP_UNLOCK does. */
    OP_JOIN, /* `other` */
    OP_PARK, /* `object` is the blocker, if any */
    OP_SLEEP,
    OP_INPUT,
    OP_WAKE,
    OP_NOTIFY, /* or signal */
    OP_NOTIFY_ALL,

    /* `text` is the field, such as "com.shop.Account.balance", or NULL. `slot` is its offset in `object`, or
     * the complement of an element's index. */
    OP_READ,
    OP_WRITE,
    OP_UPDATE,

    /* `text` is the class. */
    OP_INIT_BEGIN,
    OP_INIT_END,
    OP_USE_CLASS,

    /* A traced method, which is `text`. The exit has the entry as `since`. */
    OP_ENTER,
    OP_EXIT,

    OP_YIELD,
    OP_OUTPUT,
    /* Any other event, such as reading the clock. `text` names its kind. */
    OP_OTHER,

    /* The thread could have gone on with `pending`, but another runs. The step describes that operation. */
    OP_PREEMPT,
    /* An uncaught exception or failed test, which `text` describes. The stack is the exception's. */
    OP_FAIL,
    /* At a deadlock or livelock, one for each live thread, as for OP_PREEMPT. It waits for `other`. */
    OP_STUCK,
    TIMELINE_OPS
};

enum timeline_flag {
    /* A lock that others may hold too, such as a read lock. */
    STEP_SHARED = 1 << 0,
    /* A lock taken by tryLock, or a wait with a time limit. Neither can be part of a deadlock. */
    STEP_TIMED = 1 << 1,
    /* An OP_WAKE after which the thread holds `object` again. */
    STEP_HOLDS = 1 << 2,
    /* An OP_WAKE by interruption, an OP_EXIT by an exception, or an OP_FAIL that is the cause of the one
     * before it. */
    STEP_THROWS = 1 << 3,
    /* An access that is neither volatile nor atomic. */
    STEP_PLAIN = 1 << 4,
    /* A data race with the access at `after`. */
    STEP_RACES = 1 << 5,
    /* An OP_WAKE because the time was up. */
    STEP_EXPIRED = 1 << 6,
    /* An OP_STUCK of a thread that is not blocked for good: it sleeps, spins or waits with a limit. */
    STEP_LIVE = 1 << 7,
    /* An OP_NOTIFY or OP_NOTIFY_ALL for which no thread was waiting. */
    STEP_UNHEARD = 1 << 8,
    /*
     * A recording does not note when a thread blocks on a monitor. This OP_LOCK began a turn, which means
     * that another thread may have had the monitor within the same few milliseconds.
     */
    STEP_CLOSE_BEHIND = 1 << 9,
    /* An access before which some were left out. */
    STEP_AFTER_GAP = 1 << 10,
    TIMELINE_FLAGS = (1 << 11) - 1
};

/* An earlier step. */
struct timeline_link {
    /* 0 for none. */
    uint64_t index;
    uint64_t nanos;
    uint32_t thread;
};

struct timeline_step {
    /* Its position in the timeline, from 1. */
    uint64_t index;
    /*
     * The number that `show` prints and --break-at takes: the event's position among all events of the
     * schedule, from 1. A step that is no event itself has the number of its thread's latest event.
     * 0 outside a replay.
     */
    uint64_t event;
    /* On CLOCK_MONOTONIC, as the kernel's spans are. */
    uint64_t nanos;
    uint32_t thread;
    enum timeline_op op;
    enum timeline_op pending;
    unsigned flags;
    /* A thread, or THREAD_NONE. Note that 0 is the main thread. */
    uint32_t other;
    struct timeline_object object;
    int32_t slot;
    /* Within a call from the user's code into a library or the JDK: that call's receiver, if known. */
    struct timeline_object receiver;
    /* These may be NULL. The second is what a read saw, such as "true", "null", "12" or "Account#2". */
    const struct timeline_text *text;
    const struct timeline_text *value;
    const struct timeline_frame *stack;

    /* The step of this thread that began the span which this one ends. The reader finds it. */
    struct timeline_link since;
    /*
     * An edge: the step of another thread that this one follows from, such as the release of the lock, the
     * notify, or the write that it read. The reader finds it, unless the writer gave one.
     */
    struct timeline_link after;
};

static inline bool timeline_is_access(enum timeline_op op)
{
    return op == OP_READ || op == OP_WRITE || op == OP_UPDATE;
}

/* What the step does, or what its thread was about to do. */
static inline enum timeline_op timeline_operation(const struct timeline_step *step)
{
    return step->op == OP_PREEMPT || step->op == OP_STUCK ? step->pending : step->op;
}

static inline bool timeline_acquires(const struct timeline_step *step)
{
    return step->op == OP_LOCK || (step->op == OP_WAKE && step->flags & STEP_HOLDS);
}

static inline struct timeline_link timeline_link_to(const struct timeline_step *step)
{
    return (struct timeline_link){step->index, step->nanos, step->thread};
}

/* The end of a class's name: "com.shop.Bank$Account" gives "Account". */
const char *timeline_short_name(const char *class_name);

/* The name that JSON and listings use, such as "notify-all". */
const char *timeline_op_name(enum timeline_op op);

/* The innermost frame of the user's code; failing that of a library; failing that `stack` itself. */
const struct timeline_frame *timeline_user_frame(const struct timeline_frame *stack);

/* The frame which that one called, or NULL if it is the innermost. */
const struct timeline_frame *timeline_called_frame(const struct timeline_frame *stack);

/* The caller frees these, and escapes them for its medium. */

/* Such as "Bank.java:12". */
char *timeline_place_text(const struct timeline_place *place);

/* Such as "Account#2", or "Bank.lock (ReentrantLock)". The only object in a field has no "#1". */
char *timeline_object_text(struct timeline_object object);

/* Such as "cache.get()", or "HashMap.get()" if the receiver's field is unknown. */
char *timeline_call_text(const struct timeline_place *called, struct timeline_object receiver);
