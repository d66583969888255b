#include "probes/observation.h"

void observation_note(void *context, const struct kernel_event *event)
{
    struct observation *observation = context;
    struct sighting sighting = census_note(&observation->census, event);

    timings_note(observation->timings, sighting);
    if (observation->agreement) {
        agreement_note(observation->agreement, sighting);
    } else {
        starts_note(&observation->starts, sighting);
        wakeups_note(&observation->wakeups, sighting);
    }
}

bool observation_start(struct observation *observation, struct probes *probes,
                       struct schedule_reader *replayed, struct error *error)
{
    *observation = (struct observation){
        .probes = probes,
        .timings = timings_new(replayed ? NULL : &observation->spans),
        .agreement = replayed ? agreement_new(replayed) : NULL,
        .wakeups.spans = &observation->spans,
    };
    if (probes_start(probes, observation_note, observation, error))
        return true;
    observation_free(observation);
    return false;
}

void observation_stop(struct observation *observation)
{
    observation->losses = probes_stop(observation->probes);
    observation->spans.lost_events = observation->losses.for_verdict + observation->losses.diagnostic;
    timings_finish(observation->timings);
}

void observation_free(struct observation *observation)
{
    census_free(&observation->census);
    if (observation->timings)
        timings_free(observation->timings);
    if (observation->agreement)
        agreement_free(observation->agreement);
    starts_free(&observation->starts);
    wakeups_free(&observation->wakeups);
    spans_free(&observation->spans);
    *observation = (struct observation){0};
}

struct testimony observation_judge_replay(const struct observation *observation,
                                          struct agreement_counts *counts)
{
    struct testimony testimony = agreement_conclude(observation->agreement, counts);

    testimony_require_sight(&testimony, observation->census.event_count, &observation->losses);
    return testimony;
}

struct testimony observation_judge_recording(const struct observation *observation,
                                             const struct manifest *manifest, struct start_counts *counts)
{
    struct testimony testimony = starts_conclude(&observation->starts, manifest, counts);

    testimony_require_sight(&testimony, observation->census.event_count, &observation->losses);
    return testimony;
}
