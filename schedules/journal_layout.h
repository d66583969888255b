/*
 * The journal's bytes, as its writer and its reader both see them. docs/format.md specifies them.
 *
 * A journal is a header and many streams. A stream is a chain of chunks, each further into the file
 * than the last, and an entry never spans two. Every writer stores an entry's bytes before the length
 * that covers them, and a chunk's header before the link to it, so any prefix of its stores is valid.
 */
#pragma once

#include "schedules/journal.h"

#include <stdatomic.h>
#include <stdint.h>

#define JOURNAL_MAGIC "reweave journal"

enum {
    JOURNAL_VERSION = 1,
    /* Everything is allocated in multiples of this, so that no two threads write to one cache line. */
    JOURNAL_ALIGNMENT = JOURNAL_STATE_SIZE,
    /* As many site numbers as the rewriter can give out. */
    JOURNAL_SITE_LIMIT = 1 << 24,
    JOURNAL_REASON_BYTES = 448,
};

struct journal_chunk {
    /* The file offset of the next chunk, or 0. */
    _Atomic uint64_t next;
    /* The bytes that follow this header and hold whole entries. */
    _Atomic uint64_t length;
};

enum journal_mark {
    JOURNAL_COMPLETE = 1 << 0,
    JOURNAL_DEADLOCKED = 1 << 1,
    JOURNAL_CUT_SHORT = 1 << 2,
    JOURNAL_LIVELOCKED = 1 << 3,
};

struct journal_header {
    char magic[sizeof JOURNAL_MAGIC];
    uint32_t version;
    _Atomic uint32_t marks;
    /* The file is at least this long. */
    _Atomic uint64_t size;
    _Atomic uint64_t milliseconds;
    /* A bit for each enum input_kind that the run took, and that is not stored. */
    _Atomic uint32_t lacks;
    /* The one word that another process writes. */
    _Atomic uint32_t is_asked_to_stop;
    char cut_reason[JOURNAL_REASON_BYTES];
    /* The start of the one stream that all threads share, under a lock. */
    struct journal_chunk notes;
};
_Static_assert(sizeof(struct journal_header) == 512, "the header's layout is part of the format");

enum journal_note {
    NOTE_START = 1,
    NOTE_THREAD,
    NOTE_SITE,
    NOTE_CLASS,
    NOTE_EXCEPTION,
};

enum site_note_flag {
    SITE_NOTE_STATIC = 1 << 0,
    SITE_NOTE_UNRESOLVED = 1 << 1,
};

#define PROGRESS_NOT_CUT UINT64_MAX

/* Most threads log a few bytes, so the first chunk of each of their two streams is built in. */
struct journal_thread_block {
    _Atomic uint64_t state[JOURNAL_STATE_SIZE / sizeof(uint64_t)];
    /* The thread's progress when the recording was cut short. */
    _Atomic uint64_t cut_progress;
    struct journal_chunk turns;
    uint8_t first_turns[48];
    struct journal_chunk values;
    uint8_t first_values[40];
};
_Static_assert(sizeof(struct journal_thread_block) == 2 * JOURNAL_ALIGNMENT, "a block wastes no room");

/* Set below a value's site if the value is the difference from the last one so marked. */
enum {
    VALUE_IS_WIDE = 1
};
