/* Judges a token holder that has stopped having events: is it about to go on, or not? */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts zeroed. */
struct stall {
    uint64_t position;
    int kernel_id;
    int64_t observed_at;
    /* Since the position last changed: the time that the watchdog saw pass, and the holder's share. */
    int64_t nanos;
    int64_t cpu_at_start;
    int64_t cpu;
    bool asleep;
};

/* `position` is any number that changes whenever the run gets further. */
void stall_observe(struct stall *stall, uint64_t position, int kernel_id);

/*
 * True if the holder has surely carried out its last event, and is not just about to have the next:
 * it has computed for long, or it sleeps and not because the JVM has paused it.
 */
bool stall_is_settled(const struct stall *stall);

/* True if the holder, and the whole process, have been asleep for seconds. */
bool stall_is_blocked(const struct stall *stall);

/* True if the holder has taken far longer than the whole recorded run did. */
bool stall_is_hopeless(const struct stall *stall, uint64_t run_milliseconds);

/* The caller frees it. */
char *stall_describe(const struct stall *stall);
