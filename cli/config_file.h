/*
 * The YAML of reweave.yaml, read into a flat list of settings. What they mean is for config.c.
 *
 * The file is a mapping. A value is a text, a list of texts or, at the top alone, a section with more of
 * the same. Nothing nests deeper, and aliases are refused, so a small file cannot ask for much work.
 */
#pragma once

#include "common/error.h"
#include "common/string_list.h"

enum config_shape {
    CONFIG_TEXT,
    CONFIG_LIST,
    CONFIG_SECTION,
};

struct config_setting {
    /* The key of the section that it is in, which is an earlier setting's, or NULL at the top. */
    const char *section;
    char *key;
    size_t line;
    enum config_shape shape;
    /* A text has one. It is empty for YAML's null. */
    struct string_list values;
};

struct config_file {
    const char *path;
    struct config_setting *settings;
    size_t count;
    size_t capacity;
};

/* Borrows the path. The file must be freed even after a failure, whose message has the path and line. */
bool config_file_read(struct config_file *file, const char *path, struct error *error);
void config_file_free(struct config_file *file);
