/*
 * Plain accesses while exploring. Some schedules check every one for data races. The sites that race
 * become points from the next schedule on, and so does a plain read on which a thread spins.
 */
#pragma once

#include "agent/mode.h"
#include "explorer/hint.h"
#include "races/detector.h"

/* Begins a schedule. Returns the detector that the scheduler is to feed, or NULL. */
struct race_detector *racing_begin(bool detects);

/* Makes points of the sites found so far. Returns true if there were any new ones. */
bool racing_adopt_found(void);

/* For a JVM that is ending: adds them to the hint, unless its plan was made without them. */
void racing_add_found(struct hint *hint);

/* Orderings that are no steps. The first returns false if it can matter to no check in this schedule. */
bool racing_release(const struct jvm_thread *thread, uint64_t location);
void racing_acquire(const struct jvm_thread *thread, uint64_t location);

void racing_after_step(bool wants_contents);

/* Tells the scheduler what a location holds, if it is looking for a livelock. */
void racing_note_content(struct point point, uint64_t location, struct subject subject);

/* The mode's plain_access. */
void racing_access(struct jvm_thread *thread, struct point point, struct subject subject);
