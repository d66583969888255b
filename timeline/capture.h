/*
 * Makes a timeline of the raw events of a capture (common/capture_area.h).
 *
 * Those have holes: holds began before the capture, frames that were running have no hooks, and a busy
 * service is watched in bursts. The timeline has none. It has only holds that were seen to begin, and each
 * hold or wait ends, at the latest, where the events stop telling of it. So its lengths are never too long,
 * and no lock seems to be taken inside another that had been released.
 */
#pragma once

#include "common/capture_area.h"
#include "timeline/writer.h"

/*
 * `area` is a private copy, with `event_count` events, and may hold anything. This adds the threads to the
 * manifest, each with its number of steps, and sets the outcome.
 */
void capture_to_timeline(const struct capture_area *area, struct timeline_writer *writer,
                         struct manifest *manifest);
