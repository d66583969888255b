/*
 * Reads a whole class file or manifest, from a folder or out of a jar.
 *
 * Each function returns bytes for the caller to free, followed by a zero that `size` does not count.
 * Their errors do not name the file, which the caller knows better.
 */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>
#include <zip.h>

/* The largest classes in use take a few megabytes. */
enum {
    INPUT_FILE_LIMIT = 64 << 20
};

uint8_t *input_file_read(const char *path, size_t *size, struct error *error);

/* Never inflates more than the entry declares, and checks its checksum. */
uint8_t *input_file_read_entry(zip_t *jar, uint64_t index, size_t *size, struct error *error);

/* Whether unpacking an entry of this name would write outside the chosen folder. */
bool input_file_leads_outside(const char *name);
