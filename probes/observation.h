/*
 * All that the probes learn of one run of a JVM. Events are judged as they arrive and not kept, so memory
 * grows with the number of threads and not with the length of the run.
 */
#pragma once

#include "probes/agreement.h"
#include "probes/loader.h"
#include "probes/starts.h"
#include "probes/timings.h"
#include "probes/wakeups.h"

/* Its members may be read once it has stopped. */
struct observation {
    struct probes *probes;
    struct census census;
    struct timings *timings;
    struct losses losses;

    /* Of a replay. */
    struct agreement *agreement;

    /* Of a recording. */
    struct starts starts;
    struct wakeups wakeups;
    struct spans spans;
};

/*
 * Watches the caller's next child, which replays the schedule that `replayed` is at the start of, or
 * records if that is NULL. After a failure there is nothing to stop or free.
 */
bool observation_start(struct observation *observation, struct probes *probes,
                       struct schedule_reader *replayed, struct error *error);

/* The receiver that the probes are given. Its context is the observation. */
probes_receiver observation_note;

/* Once the child has ended. */
void observation_stop(struct observation *observation);
void observation_free(struct observation *observation);

/* The verdicts, with losses allowed for. */
struct testimony observation_judge_replay(const struct observation *observation,
                                          struct agreement_counts *counts);
struct testimony observation_judge_recording(const struct observation *observation,
                                             const struct manifest *manifest, struct start_counts *counts);
