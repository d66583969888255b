/*
 * What is to be rewritten offline, as a list of entries, whether it is a class file, a folder or a jar.
 *
 * A jar is vetted as it is opened: no entry may lead out of it, and it may not be a decompression bomb.
 */
#pragma once

#include "common/error.h"
#include "common/string_list.h"

#include <stdint.h>
#include <zip.h>

enum offline_input_kind {
    OFFLINE_CLASS,
    OFFLINE_FOLDER,
    OFFLINE_JAR,
};

struct offline_input {
    const char *path;
    enum offline_input_kind kind;
    /*
     * Relative to `path`, and in a jar's own order. A folder's name ends in a slash, and outside a jar
     * it comes before what it holds. A class file has one entry, "".
     */
    struct string_list entries;
    zip_t *jar;
};

/* The caller closes the input whether or not this succeeds. */
bool offline_input_open(struct offline_input *input, const char *path, struct error *error);
void offline_input_close(struct offline_input *input);

bool offline_input_is_folder(const struct offline_input *input, size_t entry);
bool offline_input_is_class(const struct offline_input *input, size_t entry);

/* What messages call the entry, which outside a jar is its path. The caller frees it. */
char *offline_input_locate(const struct offline_input *input, size_t entry);

/* Returns bytes for the caller to free. The error does not name the entry. */
uint8_t *offline_input_read(const struct offline_input *input, size_t entry, size_t *size,
                            struct error *error);
