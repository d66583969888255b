/* The options of replay --debug. */
#pragma once

#include "cli/verdict.h"

extern const struct option option_debug, option_break_at;

/* Checks them against the schedule, and puts them into the request. */
bool debugged_replay_settle(struct replay_request *request, const struct arguments *arguments,
                            struct error *error);
