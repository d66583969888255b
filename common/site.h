/*
 * Sites: where a point stands in the code, and what kind of point it is.
 *
 * The rewriter numbers the sites that it hooks, and a schedule stores those that its records name.
 * Numbers are private to one process or one file. Only the hash identifies a site across runs.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum site_kind {
    SITE_NONE,
    SITE_MONITOR_ENTER,
    SITE_MONITOR_EXIT,
    SITE_READ,        /* a volatile, atomic or otherwise ordered load */
    SITE_WRITE,       /* such a store */
    SITE_UPDATE,      /* compare-and-set, or another read-modify-write */
    SITE_PLAIN_READ,  /* watched for races */
    SITE_PLAIN_WRITE, /* likewise */
    SITE_CLASS_USE,   /* may trigger class initialisation */
    SITE_CLASS_INIT_BEGIN,
    SITE_CLASS_INIT_END,
    SITE_THREAD_START, /* value: the child's index */
    SITE_THREAD_BEGIN,
    SITE_THREAD_END,
    SITE_THREAD_ID,
    SITE_THREAD_ALIVE,
    SITE_THREAD_ENDED,
    SITE_THREAD_STATE,
    SITE_THREAD_COUNT,
    SITE_INTERRUPT,
    SITE_INTERRUPT_FLAG,
    SITE_SLEEP,
    SITE_YIELD,
    SITE_WAIT,
    SITE_WAKE, /* the return from a wait, with the monitor taken again */
    SITE_NOTIFY,
    SITE_NOTIFY_ALL,
    SITE_PARK,
    SITE_UNPARK,
    SITE_NANO_TIME,
    SITE_WALL_TIME,
    SITE_WALL_NANOS, /* value: nanoseconds since 1970 */
    SITE_RANDOM_SEED,
    SITE_IDENTITY_HASH,
    SITE_VALUE,         /* any other result that the program could not compute itself */
    SITE_SECURE_RANDOM, /* value: the seed of the bytes */
    SITE_PAUSE,         /* muted code blocks */
    SITE_INPUT,         /* a read, poll or accept that could block */
    SITE_IO,            /* what such a call could wait for; value: what a write left, or minus errno */
    SITE_OUTPUT,        /* value: a hash of the bytes written to standard output */
    SITE_UNCAUGHT,      /* value: a hash of the exception's class name */
    SITE_RECEIVED,      /* value: what a read or poll returned, or minus its errno */
    SITE_PAYLOAD,       /* bytes: a piece of stored input */
    SITE_CHECKSUM,      /* value: a hash of a call, and of what it sent or read from a file */
    SITE_STEP,          /* where --chaos may delay a thread */
    SITE_SUM,           /* value: what was read of an adder or accumulator */
    SITE_REFERENT,      /* value: whether a reference still has its referent */
    SITE_DEQUEUED, /* value: the name of the reference that a queue gave, 0 for none, -1 if interrupted */
    SITE_CHORE,    /* value: the tag of the reference that one of the JVM's threads deals with */
    SITE_OVERFLOW, /* value: where a StackOverflowError was thrown */
    SITE_KIND_COUNT
};

/*
 * The numbers below SITE_FIRST_REWRITTEN are the sites inside the JVM's natives: one for each kind,
 * numbered as the kind is, with no place in any class. Number 0 therefore means "no site".
 */
typedef uint32_t site_id;
enum {
    SITE_FIRST_REWRITTEN = 64
};

/* Strings are never NULL; what does not apply or is unknown is "". Class names have slashes. */
struct site {
    enum site_kind kind;
    /* Of the class and method names without their digits, the kind and the member's name. It
     * leaves lines and positions out, so that it survives edits and generated class names. */
    uint32_t hash;
    uint32_t line; /* 0 if unknown */
    const char *class_name;
    const char *method_name;
    const char *source_file;
    /* The field accessed, or the class and member that a SITE_CLASS_USE names. */
    const char *owner;
    const char *member;
    const char *descriptor;
    bool is_static;
    /* The rewriter could not tell whether the field is volatile, so the agent must find out. */
    bool is_unresolved;
};

/* The name that schedules and reports use, such as "monitor-enter". */
const char *site_kind_name(enum site_kind kind);

/* Returns SITE_NONE for an unknown name. */
enum site_kind site_kind_parse(const char *name);

/* Whether an event of this kind can change what it acts on. */
bool site_kind_writes(enum site_kind kind);

bool site_kind_is_plain(enum site_kind kind);

/*
 * Whether a site of this kind is an event only where a schedule says so, by a record with a value. The
 * recorder makes no such events, but the scheduler needs them wherever it may switch.
 */
bool site_kind_is_optional(enum site_kind kind);

/* The site of this kind inside the JVM's natives. */
struct site site_builtin(enum site_kind kind);

/* Such as "read of Account.balance at Bank.audit(Bank.java:12)". The caller frees it. */
char *site_describe(const struct site *site);

/* Whether a name, with dots or with slashes, is in one of the JDK's packages. */
bool class_name_is_jdk(const char *name);

/* These spell a class name as Java source does, or as a class file does, in place, and return it. */
char *class_name_to_dotted(char *name);
char *class_name_to_slashed(char *name);
