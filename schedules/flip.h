/*
 * Applies a flip to a schedule.
 *
 * A plain access becomes an event where a value record names its site, and a thread takes that record
 * at the first such access that it meets. So the earlier accesses at that site since the thread's last
 * event become events too. Progress checks are sums, and are adjusted: none is lost but that of a switch
 * from a thread to itself. Turns are then cut, and the deferred parts written after the awaited access.
 */
#pragma once

#include "common/error.h"
#include "common/mending.h"

enum flip_result {
    FLIP_WRITTEN,
    /* It does not fit this schedule, or it would reorder the output or run a thread before its start. */
    FLIP_REFUSED,
    FLIP_FAILED,
};

/* With a NULL flip this makes a copy. Nothing appears at `to` unless the result is FLIP_WRITTEN. */
enum flip_result flip_apply(const char *from, const char *to, const struct flip *flip, struct error *error);
