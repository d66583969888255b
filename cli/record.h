/* The part of `record` that other subcommands share. */
#pragma once

#include "report/json.h"
#include "schedules/manifest.h"

/* Tells the user, and the JSON object, of a schedule that has been recorded. */
void record_announce(struct json *json, const char *name, const struct manifest *manifest);
