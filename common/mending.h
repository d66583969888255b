/*
 * What the command and the agent tell each other while they mend a replay that a data race made diverge.
 * It all lies on the status page, so nothing here is a pointer. docs/races.md describes the search.
 *
 * A turn is known by its number in the schedule being followed, counted from 0.
 */
#pragma once

#include "common/site.h"

#include <stddef.h>

enum {
    /* Each flip costs a replay to try, so only the likeliest are reported. */
    MENDING_FLIPS = 32,
    /* How many other threads a flip can hold back with the one whose access it defers. */
    FLIP_FOLLOWERS = 16,
    MENDING_FIELDS = 12,
    /* A longer name is cut, which affects only messages. */
    MENDING_NAME_SIZE = 256,
};

struct flat_site {
    enum site_kind kind;
    uint32_t hash;
    uint32_t line;
    bool is_static;
    char class_name[MENDING_NAME_SIZE];
    char method_name[MENDING_NAME_SIZE];
    char source_file[MENDING_NAME_SIZE];
    char owner[MENDING_NAME_SIZE];
    char member[MENDING_NAME_SIZE];
    char descriptor[MENDING_NAME_SIZE];
};

void flat_site_set(struct flat_site *flat, const struct site *site);

/* The result borrows the strings. */
struct site flat_site_get(const struct flat_site *flat);

/* When in a schedule a thread does something. */
struct moment {
    uint64_t turn;
    /* How many events the thread has completed before it. */
    uint64_t events;
    /* If it is no event: the accesses with the same site hash since the last event, within this turn. */
    uint32_t repeats;
    bool is_event;
};

/* A change to a schedule, which makes one access wait for a later one of another thread. */
struct flip {
    struct moment deferred;
    struct moment awaited;
    /* The events, in order, from which other threads depend on what is deferred, and so wait with it. */
    struct moment followers[FLIP_FOLLOWERS];
    uint32_t follower_count;
    /* The wait lasts to the end of `last_turn`. Otherwise it ends at the next event after `awaited`. */
    bool is_long;
    uint64_t last_turn;
    struct flat_site deferred_site;
    struct flat_site awaited_site;
};

struct mending_request {
    /* An earlier attempt has printed this many of the schedule's writes to standard output. */
    uint64_t outputs_shown;
    /* Look for races in the turns from `first_turn` on, and stop soon after `last_turn`. */
    bool diagnoses;
    uint64_t first_turn;
    uint64_t last_turn;
};

struct divergence {
    /* The schedule is a recording, and its classes are the recorded ones. */
    bool may_be_race;
    /* Some of its classes have changed. */
    bool is_edited;
    uint32_t thread;
    /* How far that thread got, and all threads together, not counting the events that flips have added. */
    uint64_t thread_events;
    uint64_t all_events;
};

struct diagnosis {
    /* The likeliest first. */
    struct flip flips[MENDING_FLIPS];
    uint32_t flip_count;
    /* One access of each field that raced, the latest first. All array elements count as one field. */
    struct flat_site fields[MENDING_FIELDS];
    uint32_t field_count;
};

struct mending_result {
    /* How many writes to standard output the replay has checked. */
    uint64_t outputs;
    struct divergence divergence;
    struct diagnosis diagnosis;
};
