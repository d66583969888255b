/*
 * The protocol of a capture: one piece of memory, which the agent makes and the command maps too.
 *
 * The command loads the agent into a running JVM, finds the memory among that JVM's files, and writes a
 * request. The agent fills it with raw events, and the command makes the timeline of those. So the service
 * writes no file and waits for nobody, and what it has noted outlives it.
 *
 * Each side locks one byte of the file for as long as it takes part, which tells the other of its death.
 * The JVM may belong to a less privileged user, so the command trusts nothing that it reads here.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The agent's options are the version, the most events, and a token that ends the memory's name. */
#define CAPTURE_OPTIONS "%d,%u,%u"
#define CAPTURE_MEMORY_NAME "reweave-capture-%u"

enum {
    /* A JVM keeps the first agent that it loaded from a path, whatever has been installed there since. */
    CAPTURE_VERSION = 1,
    CAPTURE_EVENT_LIMIT = 100 * 1000 * 1000,
    CAPTURE_SECONDS_LIMIT = 24 * 60 * 60,
    CAPTURE_NOTE_BITS = 24,
    CAPTURE_PATTERN_BYTES = 4096,
    CAPTURE_FRAMES = 32,
    /* The allowance of events grows in this many steps. Fewer give longer bursts, and more an even sample. */
    CAPTURE_SLICES = 32,
};

/* What Agent_OnAttach returns. */
enum capture_reply {
    CAPTURE_ACCEPTED,
    CAPTURE_OTHER_VERSION,
    CAPTURE_BUSY,
    CAPTURE_CONTROLLED,
    CAPTURE_UNSUPPORTED,
    CAPTURE_NO_RESOURCES,
    CAPTURE_REPLIES
};

enum capture_phase {
    CAPTURE_PREPARING,
    CAPTURE_WATCHING,
    CAPTURE_RESTORING,
    CAPTURE_FINISHED,
};

/*
 * A note describes something once, and is known by its offset, which is never 0. It is a varint count, that
 * many varints, and then strings that each end in a zero. Class names have dots.
 */
typedef uint32_t note_id;

/* Strings: the name. */
enum {
    THREAD_NOTE_ID
};

/* Strings: the class's name; for a Class, the name of the class that it stands for, or "". */
enum {
    TYPE_NOTE_SIZE
};

/* Strings: the class, the method, the source file, and the field that holds the lock or "". */
enum {
    PLACE_NOTE_LINE
};

/* A stack's note lists places, from the innermost. */

/* Some notes form chains. The first number of each is an earlier note, or 0. */
enum {
    CHAIN_NOTE_NEXT
};

/* A traced method's name is a note with one string. So is this, a row of the table of timings. */
enum {
    TIME_NOTE_CALLS = CHAIN_NOTE_NEXT + 1,
    TIME_NOTE_EXCEPTIONS,
    TIME_NOTE_UNFINISHED,
    TIME_NOTE_TOTAL,
    TIME_NOTE_SELF,
    TIME_NOTE_LONGEST,
};

/* One thread in a dump of all. Each monitor that it holds adds three more numbers, as for what it awaits. */
enum {
    DUMP_NOTE_THREAD = CHAIN_NOTE_NEXT + 1,
    /* CAPTURED_BLOCK, CAPTURED_WAIT, CAPTURED_PARK, or 0. */
    DUMP_NOTE_KIND,
    DUMP_NOTE_IS_TIMED,
    /* How often it has ever blocked or waited. */
    DUMP_NOTE_WAITS,
    DUMP_NOTE_OWNER,
    DUMP_NOTE_TYPE,
    DUMP_NOTE_HASH,
    DUMP_NOTE_STACK,
    DUMP_NOTE_HOLDS,
    DUMP_HOLD_NUMBERS = DUMP_NOTE_HOLDS - DUMP_NOTE_TYPE,
    DUMP_HOLD_LIMIT = 32,
    NOTE_NUMBER_LIMIT = DUMP_NOTE_HOLDS + DUMP_HOLD_LIMIT * DUMP_HOLD_NUMBERS,
};

/* The capture's bridge has the same numbers. */
enum captured_kind {
    /* The event was never completed. */
    CAPTURED_NOTHING,
    /* Of a monitor, also when it is entered again. */
    CAPTURED_ENTER,
    CAPTURED_EXIT,
    /* Of an exclusive lock's synchronizer. */
    CAPTURED_OWN,
    CAPTURED_DISOWN,
    CAPTURED_SHARE,
    CAPTURED_UNSHARE,
    /* The next CAPTURED_DISOWN is for Condition.await. */
    CAPTURED_AWAIT,
    CAPTURED_NOTIFY,
    CAPTURED_NOTIFY_ALL,
    CAPTURED_PARK,
    CAPTURED_TIMED_PARK,
    /* The return from a park or from Object.wait. */
    CAPTURED_RETURN,
    /* `type` is the other thread. */
    CAPTURED_UNPARK,
    /* The JVM tells of these itself, so they come from frames that have no hooks too. */
    CAPTURED_BLOCK,
    CAPTURED_UNBLOCK,
    CAPTURED_WAIT,
    CAPTURED_TIMED_WAIT,
    CAPTURED_WOKEN,
    CAPTURED_EXPIRED,
    /* `type` is the traced method. */
    CAPTURED_CALL,
    CAPTURED_END_CALL,
    CAPTURED_THROW,
    CAPTURED_KINDS
};

/* An acquisition is noted after it and a release before it, so their order here is the lock's own. */
struct captured_event {
    /* Since `began_at`. */
    uint64_t nanos : 48;
    /* Between two bursts, events went unnoted. */
    uint64_t burst : 16;
    note_id thread;
    note_id stack;
    /* With its type, the identity hash stands for the object. */
    uint32_t hash;
    /* The kind above CAPTURE_NOTE_BITS, and the type's note below. It is written last. */
    _Atomic uint32_t kind_and_type;
};

/* Each list of patterns has one a line. */
struct capture_settings {
    int64_t nanos;
    char include[CAPTURE_PATTERN_BYTES];
    char exclude[CAPTURE_PATTERN_BYTES];
    char trace[CAPTURE_PATTERN_BYTES];
};

struct capture_area {
    /* The command's. */
    struct capture_settings settings;
    _Atomic uint32_t is_requested;
    _Atomic uint32_t wants_stop;

    /* The agent's. Times are on the JVM's CLOCK_MONOTONIC. */
    _Atomic uint32_t phase;
    /* Rises as classes are changed. */
    _Atomic uint32_t heartbeat;
    int64_t began_at;
    _Atomic int64_t nanos;
    _Atomic int64_t watched_nanos;
    uint32_t ends_in_gap;
    uint32_t hooked_classes;
    uint32_t refused_classes;
    uint32_t unrestored_classes;
    /* The threads before and after, or 0. */
    note_id first_dump;
    note_id last_dump;
    note_id times;
    char java_version[64];
    /* The methods whose classes were left without hooks because a thread is busy in them, or "". */
    char spared[256];
    /* Why the capture failed or ended early, or "". */
    char trouble[256];

    _Alignas(64) _Atomic uint32_t event_count;
    _Alignas(64) uint8_t notes[1 << CAPTURE_NOTE_BITS];
    struct captured_event events[];
};

static inline size_t capture_area_size(uint32_t max_events)
{
    return sizeof(struct capture_area) + max_events * sizeof(struct captured_event);
}

enum capture_side {
    CAPTURE_AGENT,
    CAPTURE_COMMAND
};

/* A side takes part until it has closed and unmapped the file. */
bool capture_join(int file, enum capture_side side);
bool capture_is_present(int file, enum capture_side side);
