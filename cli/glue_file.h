/* The files that pass between the command and the glue in junit/: texts, each ended by a zero byte. */
#pragma once

#include "common/error.h"
#include "common/string_list.h"

/* The caller frees the list in any case. */
bool glue_file_read(const char *path, struct string_list *fields, struct error *error);
bool glue_file_write(const char *path, const struct string_list *fields, struct error *error);
