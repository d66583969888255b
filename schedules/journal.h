/*
 * The journal: a memory-mapped file to which the threads of a parallel run write without waiting for
 * each other, and which is valid at every instant, so that a killed JVM loses nothing.
 *
 * Each thread logs when it begins a turn, with a ticket from one global counter. Converting the
 * journal merges the turns by ticket into the serial order that a schedule holds.
 */
#pragma once

#include "common/error.h"
#include "schedules/input_kind.h"
#include "schedules/manifest.h"
#include "schedules/record.h"

struct journal;
struct journal_thread;

/* The room that each thread has in the journal for its caller's state, and that room's alignment. */
enum {
    JOURNAL_STATE_SIZE = 128
};

/* `start` gives the manifest's fields from `command` to `environment`. */
struct journal *journal_create(const char *path, const struct manifest *start, struct error *error);

/* The journal will not grow past this many bytes. Call this and the next before any thread uses it. */
void journal_set_max_size(struct journal *journal, uint64_t bytes);

/* `failing` is called just before the journal cuts itself short, and must not use the journal. */
void journal_on_failure(struct journal *journal, void (*failing)(void *context, const char *problem),
                        void *context);

/* Unmaps the journal. No thread may still be using it. */
void journal_close(struct journal *journal);

/*
 * The functions that add to a journal fail only when it cannot grow, and journal_problem() then says
 * why. Any thread may call those that take the journal; a journal_thread has one writer at a time.
 */
const char *journal_problem(const struct journal *journal);

/* Indexes count from 0, in the order of these calls. */
struct journal_thread *journal_add_thread(struct journal *journal, uint32_t parent, const char *name);
uint32_t journal_thread_index(const struct journal_thread *thread);

/* Zeroed memory whose first word the caller keeps equal to the thread's progress. */
void *journal_thread_state(struct journal_thread *thread);

/* The thread, having come this far, begins a turn with an event at `site`. Tickets may have gaps. */
bool journal_turn(struct journal_thread *thread, uint64_t ticket, uint64_t progress, site_id site);

/* The thread's next event gives this value. It counts only once progress has passed that event. */
bool journal_value(struct journal_thread *thread, uint64_t progress, site_id site, int64_t value);

/* Likewise, an event at SITE_PAYLOAD that gives from 1 to LIMIT_PAYLOAD_BYTES bytes. */
bool journal_payload(struct journal_thread *thread, uint64_t progress, const void *bytes, size_t size);

/* The thread has ended, and its journal_thread must not be used again. Its state stays mapped. */
void journal_end_thread(struct journal_thread *thread);

/* Call this before any record names a site that is not built in. Repeats are harmless. */
bool journal_site(struct journal *journal, site_id id, const struct site *site);
bool journal_class(struct journal *journal, const char *name, uint64_t hash, const char *outline);
bool journal_exception(struct journal *journal, uint32_t thread, const char *description);

/*
 * These cannot fail. Of several reasons to cut the recording short, the first is kept.
 *
 * A cut notes each thread's progress, and the schedule stops there however far the threads run on.
 * So stop counting events first. A journal that cannot grow cuts itself short.
 */
void journal_set_milliseconds(struct journal *journal, uint64_t milliseconds);
void journal_cut_short(struct journal *journal, const char *reason);
void journal_set_lack(struct journal *journal, enum input_kind kind);
void journal_set_deadlocked(struct journal *journal);
void journal_set_livelocked(struct journal *journal);

/* The JVM is shutting down in good order. A journal without this mark was cut short by a kill or crash. */
void journal_set_complete(struct journal *journal);

/* Writes the schedule of a journal whose process has stopped writing to it. The journal stays. */
bool journal_convert(const char *journal_path, const char *schedule_path, int exit_status,
                     struct error *error);

/* Asks the process that is writing this journal to cut it short, and waits until it has. */
bool journal_stop(const char *path, struct error *error);

/* For that process to poll. */
bool journal_is_asked_to_stop(const struct journal *journal);

/* True while a process holds this journal open for writing. */
bool journal_is_live(const char *path);
