/*
 * A schedule's records. They describe a serial run: one thread at a time takes a turn, starting with
 * the main thread, and every record belongs to the thread whose turn it is.
 */
#pragma once

#include "common/site.h"

#include <stdint.h>
#include <xxhash.h>

/*
 * A thread's progress is one word, so that an event costs one addition. The low bits count its
 * events, and the high bits sum their sites' hashes as a check.
 */
enum {
    PROGRESS_EVENT_BITS = 40
};

static inline uint64_t progress_events(uint64_t progress)
{
    return progress & ((UINT64_C(1) << PROGRESS_EVENT_BITS) - 1);
}

static inline uint32_t progress_check(uint64_t progress)
{
    return (uint32_t)(progress >> PROGRESS_EVENT_BITS);
}

/* What one event at this site adds to a thread's progress. */
static inline uint64_t progress_step(const struct site *site)
{
    return (uint64_t)site->hash << PROGRESS_EVENT_BITS | 1;
}

/* The value of an event that writes output or throws. The text itself stays out of the schedule. */
static inline int64_t schedule_text_hash(const char *text, size_t size)
{
    return (uint32_t)XXH3_64bits(text, size);
}

enum record_type {
    /* The thread's next event is at `site`, and gives `value`. */
    RECORD_VALUE,
    /* The thread's turn ends and `next` runs. `site` is where it will go on, or 0 if it never does. */
    RECORD_SWITCH,
};

/*
 * As the site of a switch: the thread goes on at its next event, wherever that is. No access has this
 * built-in site, since every plain one stands in some class.
 */
#define RECORD_ANY_EVENT ((site_id)SITE_PLAIN_READ)

struct record {
    enum record_type type;
    uint32_t thread;
    /* How many events the thread has completed when the record applies. */
    uint64_t events;
    site_id site;
    int64_t value;
    /* THREAD_NONE in the last record of a schedule, which is always a switch. */
    uint32_t next;
    /* Some switches carry progress_check() of the thread; a thread's last one always does. */
    bool has_check;
    uint32_t check;
    /* NULL, or the bytes of stored input that `value` counts. A reader's last until it reads on. */
    const uint8_t *bytes;
};
