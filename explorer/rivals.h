/*
 * Which events have a rival: a conflicting step that another thread took, or stood before, later in some
 * schedule. The systematic search preempts only before those.
 *
 * Why that loses nothing within a bound: take a schedule that preempts before an event without a rival.
 * Moving the event ahead of the switch changes nothing that another thread sees, blocks or unblocks nobody,
 * and adds no preemption. Had the others' steps included a conflicting one, the moved schedule would have
 * brought a thread up to it, and so shown the rival. The search may pass an event by before it learns of
 * its rival, and must then go over the same bound again.
 */
#pragma once

#include "replayer/chooser.h"

struct rivals;

struct rivals *rivals_new(void);
void rivals_free(struct rivals *rivals);

/* The step at `index` is taken. `event` is its name, as visits_event() gives it. */
void rivals_note(struct rivals *rivals, const struct choice *choice, size_t index, uint64_t event);

/* `complete` says that the last step noted was the last of the schedule. */
void rivals_end_schedule(struct rivals *rivals, bool complete);

/* True if the event has no known rival. Such answers are remembered until the pass ends. */
bool rivals_pass_by(struct rivals *rivals, uint64_t event);

/* Ends a pass. Returns false if an event that was passed by has since shown a rival. */
bool rivals_end_pass(struct rivals *rivals);
