#include "cli/kernel_recording.h"

#include "cli/kernel_report.h"
#include "cli/say.h"

#include <inttypes.h>

static const char *const blocking_names[SPAN_KINDS] = {
    [SPAN_PARK] = "park",
    [SPAN_WAIT] = "wait",
    [SPAN_SLEEP] = "sleep",
};

static const char *const ending_keys[ENDINGS] = {
    [ENDING_WOKEN_BY_THREAD] = "woken_by_thread",
    [ENDING_OTHER_WAIT] = "other_wait",
    [ENDING_NO_WAIT] = "no_wait",
    [ENDING_UNKNOWN] = "unknown",
};

static void report_starts(struct json *json, const struct start_counts *counts)
{
    say("  %" PRIu64 " of %" PRIu64 " recorded starts have their fork", counts->confirmed, counts->recorded);
    json_begin_object(json, "starts");
    json_unsigned(json, "recorded", counts->recorded);
    json_unsigned(json, "confirmed", counts->confirmed);
    json_end(json);
}

static void report_coverage(struct json *json, const struct wakeups *wakeups)
{
    json_begin_object(json, "blocking");
    for (int kind = SPAN_PARK; kind < SPAN_KINDS; kind++) {
        const uint64_t *counts = wakeups->counts[kind];
        uint64_t total = 0;

        json_begin_object(json, blocking_names[kind]);
        for (int ending = 0; ending < ENDINGS; ending++) {
            json_unsigned(json, ending_keys[ending], counts[ending]);
            total += counts[ending];
        }
        json_end(json);
        if (total)
            say("  coverage of %s: %" PRIu64 " of %" PRIu64 " woken by another thread (%" PRIu64
                " ended otherwise, %" PRIu64 " never waited, %" PRIu64 " unknown)",
                blocking_names[kind], counts[ENDING_WOKEN_BY_THREAD], total, counts[ENDING_OTHER_WAIT],
                counts[ENDING_NO_WAIT], counts[ENDING_UNKNOWN]);
    }
    json_end(json);
}

void kernel_recording_report(struct json *json, const struct observation *observation,
                             const struct manifest *manifest)
{
    struct start_counts counts;
    struct testimony testimony = observation_judge_recording(observation, manifest, &counts);

    kernel_report_verdict(json, &testimony, "the recording's thread starts");
    if (testimony.verdict != KERNEL_UNAVAILABLE) {
        report_starts(json, &counts);
        report_coverage(json, &observation->wakeups);
    }
    kernel_report_observation(json, observation, manifest, manifest->java_version, false);
}
