/*
 * The recorder: gives out turns to the threads of a parallel run (see order.h), and writes them and
 * the values that the threads read to a journal.
 *
 * Nothing here fails. When the journal cannot grow, the recording stops at a point that replays, and
 * the program runs on. Functions that take a thread_state are for that thread alone.
 */
#pragma once

#include "common/thread_state.h"
#include "recorder/order.h"
#include "schedules/journal.h"

struct recorder;

/* `stopped` is told, once, why the recording stopped early. Without a journal it has stopped already. */
struct recorder *recorder_new(struct journal *journal, uint64_t seed, void (*stopped)(const char *reason));
void recorder_free(struct recorder *recorder);
struct order *recorder_order(struct recorder *recorder);

/* Ends the recording here, as whole. Threads may run on, but have no more events. */
void recorder_finish(struct recorder *recorder);

/* Ends the recording here, as cut short. */
void recorder_stop(struct recorder *recorder, const char *reason);

bool recorder_has_stopped(struct recorder *recorder);

/* Returns NULL once the recording has stopped. `parent` is THREAD_NONE for the JVM's own threads. */
struct thread_state *recorder_add_thread(struct recorder *recorder, uint32_t parent, const char *name);
void recorder_end_thread(struct recorder *recorder, struct thread_state *thread);

void recorder_add_class(struct recorder *recorder, const char *name, uint64_t hash, const char *outline);

/* The program has taken input that is not stored. */
void recorder_note_lack(struct recorder *recorder, enum input_kind kind);

/* Must precede the first event at a site. */
void recorder_add_site(struct recorder *recorder, struct point point);

/*
 * Puts the thread's next event, at this site, after every event so far. Returns false, with the thread
 * muted for good, if the recording has stopped.
 */
bool recorder_begin_turn(struct recorder *recorder, struct thread_state *thread, site_id site);

/* Waits a little for a locked stripe, having done so `naps` times already. Returns false likewise. */
bool recorder_nap(struct recorder *recorder, struct thread_state *thread, unsigned naps);

/* An event that has no stripe, and one that gives a value. */
void recorder_event(struct recorder *recorder, struct thread_state *thread, struct point point);
void recorder_value(struct recorder *recorder, struct thread_state *thread, struct point point,
                    int64_t value);

/* The thread's last event, which was given its usual value, has had this one. */
void recorder_amend(struct thread_state *thread, struct point point, int64_t value);

/* An event that gives from 1 to LIMIT_PAYLOAD_BYTES bytes. */
void recorder_payload(struct recorder *recorder, struct thread_state *thread, struct point point,
                      const void *bytes, size_t size);

/* The thread is about to block in a way that is no event, so it may be woken by anything. */
void recorder_end_turn(struct thread_state *thread);

/* Puts every thread's next event after all that this thread has done. */
void recorder_publish(struct recorder *recorder, const struct thread_state *thread);

/*
 * Call this every few milliseconds. It ends all turns but the latest, so that a thread that waits in a
 * way that the recorder cannot see, such as spinning on a plain field, resumes in a later turn. It also
 * obeys journal_stop().
 */
void recorder_tick(struct recorder *recorder);

/*
 * For events that cannot be described when they happen. The first ends the thread's turn, and orders all that
 * it has done before whatever other threads do next. Before it begins another turn, the recorder calls
 * `collect`, which adds the events to the one that has ended by recorder_pay_event().
 */
void recorder_owe_events(struct recorder *recorder, struct thread_state *thread);
void recorder_on_debt(struct recorder *recorder, void (*collect)(struct thread_state *thread));
void recorder_pay_event(struct thread_state *thread, struct point point, int64_t value);
