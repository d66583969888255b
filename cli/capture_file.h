/* Writes a capture as a schedule file: a manifest, a timeline, and perhaps a table of timings. */
#pragma once

#include "cli/destination.h"
#include "common/capture_area.h"
#include "schedules/manifest.h"

/* `area` is a private copy. This adds the threads, their events and the outcome to the manifest. */
bool capture_file_write(const struct destination *destination, const struct capture_area *area,
                        const struct string_list *traced, struct manifest *manifest, struct error *error);
