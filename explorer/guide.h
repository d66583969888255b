/*
 * A chooser that takes the turns of a stored schedule, by their numbers of events, as far as they fit.
 * Noting what it does turns a schedule into a plan, without a replay that an edited program would fail.
 */
#pragma once

#include "replayer/chooser.h"
#include "schedules/schedule.h"

struct guide;

/* Reads the rest of the schedule, and keeps up to PLAN_MAX_ITEMS turns. */
struct guide *guide_new(struct schedule_reader *reader, struct error *error);
void guide_free(struct guide *guide);

/* Returns the chooser for one schedule. */
struct chooser *guide_begin(struct guide *guide);
