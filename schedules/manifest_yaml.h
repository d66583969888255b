/*
 * A manifest as YAML text.
 *
 * Tables name their columns once and give each row one line, which keeps 100,000 threads quick to
 * parse. A reader skips keys and columns that it does not know, and gives those that are missing a
 * zero value, so a field that old readers can do without needs no new format version.
 */
#pragma once

#include "common/error.h"
#include "schedules/manifest.h"

enum {
    FORMAT_VERSION = 1
};
#define FORMAT_VERSION_KEY "format_version"

/* YAML holds only Unicode. A string with this tag spells other bytes, and the percent sign, as %NN. */
#define BYTES_TAG "!bytes"

/* Returns text for the caller to free, or NULL if the manifest is past a limit. */
char *manifest_to_yaml(const struct manifest *manifest, size_t *length, struct error *error);

/*
 * Fills a manifest, which after a failure is empty. `version` is set as soon as it is known, and is 0
 * until then. This checks each field alone; manifest_check() compares them.
 */
bool manifest_from_yaml(const char *text, size_t length, struct manifest *manifest, uint64_t *version,
                        struct error *error);
