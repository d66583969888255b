/* What `show` prints. Each view adds the same facts to the JSON. */
#pragma once

#include "cli/command.h"
#include "cli/input.h"

extern const struct option option_events, option_thread, option_lock, option_locks, option_summary,
    option_records;

/* Whether a view was asked for that cannot do without a timeline. */
bool show_views_need_detail(const struct arguments *arguments);

/* Prints those that were asked for, or else the one that suits the schedule. `timeline` may be NULL. */
bool show_views_print(struct invocation *invocation, const struct input *input, const char *timeline,
                      struct error *error);
