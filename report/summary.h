/* A schedule's manifest, in plain words and as JSON. */
#pragma once

#include "report/json.h"
#include "schedules/manifest.h"

#include <stdio.h>

/* How the run ended, such as "exit status 2" or "a deadlock". It is unescaped; the caller frees it. */
char *summary_ending(const struct manifest *manifest);

/* A sentence on the input that the schedule does not hold, for the caller to free, or NULL. */
char *summary_lacks(const struct manifest *manifest);

/* "s" unless the count is 1. */
const char *summary_plural(uint64_t count);

void summary_print(FILE *out, const char *path, const struct manifest *manifest, size_t thread_limit);

/* "recorded", "explored" or "captured". */
const char *summary_origin(const struct manifest *manifest);

/* Adds the totals, the exit status, the exceptions and why the schedule was cut short. */
void summary_add_result(struct json *json, const struct manifest *manifest);

/* Adds the command, the settings and the threads. */
void summary_add_details(struct json *json, const struct manifest *manifest);
