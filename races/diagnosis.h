/*
 * From the races on a trail to the flips that are most likely to mend a divergence.
 *
 * What the diverging thread read last comes first. A flip defers the earlier access of a race, and with
 * it the rest of that thread and every event that conflicts with something deferred, so that the order
 * of conflicting events stays the recorded one.
 */
#pragma once

#include "races/trail.h"

void diagnosis_make(const struct trail *trail, uint32_t diverged_thread, struct diagnosis *diagnosis);
