/*
 * Getting a schedule's timeline: the detail that explains its run.
 *
 * A schedule that a search found carries one, as does a capture. A recording leaves it out to stay cheap,
 * and regains it by a replay.
 */
#pragma once

#include "cli/command.h"
#include "cli/input.h"
#include "cli/verdict.h"

extern const struct option option_replay;

/* A zeroed one is no timeline. */
struct detail {
    /* For timeline_open(), or NULL. */
    char *path;
    char *workspace;
};

/*
 * Finds the input's timeline, or replays for it if `is_needed`, if the arguments ask for that, or if the
 * program is one that was run again and again to make it fail. A replay that diverges concludes the
 * invocation.
 */
bool detail_obtain(struct detail *detail, struct invocation *invocation, const struct input *input,
                   bool is_needed, struct error *error);
void detail_close(struct detail *detail);

/* Whether the schedule has a timeline with more than a recording's traced calls. */
bool detail_is_stored(const char *schedule, bool *is_detailed, struct error *error);

/* Does what verdict_obtain() does, and puts the timeline into the schedule if it can. */
bool detail_replay_draft(const struct replay_request *request, struct verdict *verdict, struct error *error);
