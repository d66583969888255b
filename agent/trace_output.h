/* Where the results of tracing go, in a recording and in a replay. Without patterns these do nothing. */
#pragma once

#include <stdbool.h>

/* Keeps the files of trace_files.h up to date for as long as `goes_on`, so that a kill loses only a second.
 */
void trace_output_start_recording(const char *journal, bool (*goes_on)(void));

/* Writes what is left: for a replay, to the file that timings= names, or else to standard error. */
void trace_output_finish(void);
