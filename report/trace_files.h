/* The two files that a traced recording keeps beside its journal, until they go into the schedule. */
#pragma once

#include "common/error.h"

/* The caller frees these paths. */
char *trace_files_times(const char *journal);
char *trace_files_timeline(const char *journal);

/* Stores those that exist, and removes them even if that fails: the schedule is worth more. */
bool trace_files_move(const char *journal, const char *schedule, struct error *error);
void trace_files_remove(const char *journal);
