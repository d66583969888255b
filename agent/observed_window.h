/*
 * Which events of an observed replay get full detail, at some microseconds each.
 *
 * They lead up to the climax: the first exception, the start of a livelock, or else the end. A recorded turn
 * can be longer than that whole stretch, so the events around the last switches before it count too.
 */
#pragma once

#include "schedules/manifest.h"

enum closeness {
    FAR_FROM_CLIMAX,
    /* Accesses, races and preemptions are written. */
    IN_WINDOW,
    /* So are values, and the receiver of every call. */
    NEAR_CLIMAX,
    PAST_CLIMAX,
};

void window_find(const char *schedule, const struct manifest *manifest);

/* For the numbers of events, in rising order. */
enum closeness window_closeness(uint64_t event);
