/* replay --trace: takes the table of timings from the agent, shows it, and keeps it in the schedule. */
#pragma once

#include "cli/command.h"
#include "cli/verdict.h"

/* A zeroed one stands for a replay without --trace. */
struct traced_replay {
    char *folder;
    char *times;
    /* Set if the schedule has a timeline, which this replay is to write anew with the calls in it. */
    char *timeline;
};

/* Puts the patterns and the table's path into the request. */
bool traced_replay_begin(struct traced_replay *traced, const struct arguments *arguments,
                         struct replay_request *request, struct error *error);

/* `keep_in` is the schedule that is to hold the table, or NULL. */
void traced_replay_report(const struct traced_replay *traced, struct json *json, const char *keep_in);
void traced_replay_free(struct traced_replay *traced);
