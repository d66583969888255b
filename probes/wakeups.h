/*
 * Coverage: which of a recording's parks, waits and sleeps the kernel saw another thread end.
 *
 * An edge is seen if, between the marks around the blocking call, one of the program's threads woke the
 * caller from within a futex wake on the word that the caller was waiting on. An edge that is not seen is
 * no fault, since a permit that is already there, or a short spin, leaves no trace in the kernel. And the
 * word is HotSpot's own, so it says nothing of which Java lock is involved or who owns it.
 */
#pragma once

#include "probes/census.h"
#include "schedules/spans.h"

enum ending {
    ENDING_WOKEN_BY_THREAD,
    /* It entered a futex wait, which a timeout, a signal or the JVM ended, or which never slept. */
    ENDING_OTHER_WAIT,
    ENDING_NO_WAIT,
    /* Events were dropped meanwhile, or the run ended first. */
    ENDING_UNKNOWN,
    ENDINGS,
};

/* Starts zeroed but for `spans`, which gets each blocking call that returned. */
struct wakeups {
    struct spans *spans;
    /* By the kind of span, from SPAN_PARK on. */
    uint64_t counts[SPAN_KINDS][ENDINGS];
    struct blocker *tasks;
    size_t capacity;
};

void wakeups_note(struct wakeups *wakeups, struct sighting sighting);

/* Leaves the counts. */
void wakeups_free(struct wakeups *wakeups);
