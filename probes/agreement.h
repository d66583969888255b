/*
 * Whether the kernel saw the schedule. It follows the token through the system calls of a replay, and
 * checks three things against the schedule's switches, which it reads for itself:
 *
 *  1. The token goes to the threads that the schedule names, in order, to the end.
 *  2. Only its holder moves it.
 *  3. From its begin mark to its last hand-off, a thread makes no system call without the token, except to
 *     wait for it and to handle a signal.
 *
 * A hand-off is a FUTEX_WAKE_OP on a seat. The probe runs before the kernel changes the word, so the
 * event comes before anything that the receiver does with the token. Scheduler events are not consulted:
 * a receiver that is still awake has none.
 *
 * The watchdog may move the token for a holder that has had its turn's last event but is blocked or busy.
 * The schedule does not order what that thread does until its next event, so its calls in that stretch
 * are counted and not judged.
 */
#pragma once

#include "probes/census.h"
#include "probes/testimony.h"
#include "schedules/schedule.h"

struct agreement_counts {
    /* The switches that the kernel confirmed. The last may be the holder's ending of the process. */
    uint64_t handoffs;
    /* Threads that were seen to begin, and the calls that they made with the token. */
    uint64_t threads;
    uint64_t calls;
    /* Calls of signal handlers, made without it. */
    uint64_t innocent_calls;
    /* The hand-offs that the watchdog made, and the calls that overtaken threads went on to make. */
    uint64_t overtakes;
    uint64_t unordered_calls;
};

struct agreement;

/* The reader must be at the first record, and stays the caller's. */
struct agreement *agreement_new(struct schedule_reader *reader);
void agreement_free(struct agreement *agreement);

void agreement_note(struct agreement *agreement, struct sighting sighting);

/* Once the process has ended. The caller still has to allow for lost events. */
struct testimony agreement_conclude(struct agreement *agreement, struct agreement_counts *counts);
