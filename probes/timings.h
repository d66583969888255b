/*
 * Diagnostics: how long each thread was on a processor, queued for one, and in futex waits. They have no
 * part in any verdict.
 *
 * Each figure comes from pairs of events of one task, an opening and a closing. The scheduler's events have
 * rare holes even when nothing is dropped, so an event without its partner is counted and never guessed at.
 * Nor is a pair trusted if any event was dropped between the two.
 */
#pragma once

#include "probes/census.h"
#include "schedules/spans.h"

enum {
    /* The kinds of span that the kernel alone can measure come first. */
    TIMING_KINDS = SPAN_FUTEX_WAIT + 1,
    /* Bucket N is for 2^N nanoseconds up to twice that. The first also takes 0, and the last, from 34 s, all.
     */
    HISTOGRAM_BUCKETS = 36,
};

struct distribution {
    /* Of the pairs. */
    uint64_t count;
    uint64_t sum;
    uint64_t maximum;
    uint64_t histogram[HISTOGRAM_BUCKETS];
    /* Events whose partner is missing, and openings that the end of the run left open. */
    uint64_t unmatched;
    uint64_t open;
};

struct thread_timings {
    bool was_seen;
    struct distribution of[TIMING_KINDS];
};

struct timings;

/* The pairs of threads that have begun are also added to `spans`, unless that is NULL. */
struct timings *timings_new(struct spans *spans);
void timings_free(struct timings *timings);

void timings_note(struct timings *timings, struct sighting sighting);

/* Call this once, after the last event and before timings_of(). */
void timings_finish(struct timings *timings);

/* NULL for a thread that was not seen. THREAD_NONE gives the sum over all the tasks that are no thread. */
const struct thread_timings *timings_of(const struct timings *timings, uint32_t thread);

void thread_timings_add(struct thread_timings *total, const struct thread_timings *part);
