#include "agent/observed_window.h"

#include "common/memory.h"
#include "replayer/spin.h"
#include "schedules/schedule.h"

#include <stdlib.h>

enum {
    WINDOW_EVENTS = 50000,
    /* Finding a call's receiver costs some tens of microseconds. */
    NEAR_EVENTS = 16000,
    SWITCHES = 64,
    AROUND_SWITCH = 100,
    /* Enough of a livelock for each thread to show what it repeats. */
    INTO_LIVELOCK = 2000,
};

static uint64_t climax;
static uint64_t width = WINDOW_EVENTS;
/* A ring of the numbers of the events before switches, and the first of them that is not yet past. */
static uint64_t switches[SWITCHES];
static uint64_t switch_count;
static uint64_t next_switch;

/* Reads up to the first exception, or up to that many events. */
static uint64_t scan(struct schedule_reader *reader, uint64_t limit)
{
    const struct manifest *manifest = schedule_manifest(reader);
    uint64_t *done = memory_new(manifest->thread_count, sizeof *done);
    uint64_t count = 0;
    struct record record;
    struct error unused;

    while (count < limit && schedule_next(reader, &record, &unused)) {
        count += record.events - done[record.thread];
        done[record.thread] = record.events;
        if (record.type == RECORD_SWITCH && count < limit)
            switches[switch_count++ % SWITCHES] = count;
        else if (record.type == RECORD_VALUE && manifest->outcome == OUTCOME_EXCEPTION &&
                 manifest->sites[record.site].kind == SITE_UNCAUGHT)
            limit = count;
    }
    free(done);
    return limit;
}

void window_find(const char *schedule, const struct manifest *manifest)
{
    struct error unused;
    struct schedule_reader *reader = schedule_open(schedule, &unused);

    climax = manifest->events;
    if (manifest->outcome == OUTCOME_LIVELOCK && lull_of_livelock(climax) > INTO_LIVELOCK) {
        climax -= lull_of_livelock(climax) - INTO_LIVELOCK;
        /* The scheduler lets a window's worth of routine pass before it looks for a lull. */
        width *= 2;
    }
    if (reader)
        climax = scan(reader, climax);
    next_switch = switch_count > SWITCHES ? switch_count - SWITCHES : 0;
    schedule_close(reader);
}

enum closeness window_closeness(uint64_t event)
{
    if (event > climax + 1)
        return PAST_CLIMAX;
    while (next_switch < switch_count && switches[next_switch % SWITCHES] + AROUND_SWITCH < event)
        next_switch++;
    if (event + NEAR_EVENTS >= climax ||
        (next_switch < switch_count && event + AROUND_SWITCH >= switches[next_switch % SWITCHES]))
        return NEAR_CLIMAX;
    return event + width >= climax ? IN_WINDOW : FAR_FROM_CLIMAX;
}
